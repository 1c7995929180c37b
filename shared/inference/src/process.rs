//! The things we ask of the process as a whole, and this crate's only unsafe code.
#![expect(unsafe_code)]

/// Microsoft's builds read this variable as they load, before their API can turn telemetry off.
#[used]
#[cfg_attr(target_os = "linux", unsafe(link_section = ".init_array"))]
#[cfg_attr(target_os = "macos", unsafe(link_section = "__DATA,__mod_init_func"))]
#[cfg_attr(windows, unsafe(link_section = ".CRT$XCU"))]
static DISABLE_TELEMETRY: extern "C" fn() = {
    extern "C" fn disable() {
        // SAFETY: this runs before `main`, while no other thread can be reading the environment.
        unsafe { std::env::set_var("ORT_DISABLE_TELEMETRY", "1") }
    }
    disable
};

/// glibc keeps freed memory for reuse, and optimising a model frees several times what running it needs.
pub fn give_back_free_memory() {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    {
        unsafe extern "C" {
            safe fn malloc_trim(pad: usize) -> std::ffi::c_int;
        }
        malloc_trim(0);
    }
}

/// Ends the process without running C++ destructors, which crash a thread that is still loading or running a model.
pub fn exit(status: u8) -> ! {
    unsafe extern "C" {
        safe fn _exit(status: std::ffi::c_int) -> !;
    }
    std::io::Write::flush(&mut std::io::stdout()).ok();
    _exit(status.into())
}

#[cfg(test)]
mod tests {
    #[test]
    fn telemetry_is_off_from_the_start() {
        assert_eq!(std::env::var("ORT_DISABLE_TELEMETRY").as_deref(), Ok("1"));
    }
}
