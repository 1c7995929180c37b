//! The tests on a real llama.cpp server are `ignored` unless its URL is set, as `.ci/llama` does.

fn main() {
    println!("cargo::rerun-if-env-changed=CALLMEM_TEST_LLM_URL");
    println!("cargo::rustc-check-cfg=cfg(llama)");
    if std::env::var_os("CALLMEM_TEST_LLM_URL").is_some_and(|url| !url.is_empty()) {
        println!("cargo::rustc-cfg=llama");
    }
}
