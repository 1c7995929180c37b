//! A test on a real server is `ignored` unless its URL is set. In CI it runs regardless, so that a missing one fails.

fn main() {
    println!("cargo::rerun-if-env-changed=CI");
    for (server, variable) in
        [("nats", "CALLMEM_TEST_NATS_URL"), ("postgres", "CALLMEM_TEST_POSTGRES_URL"), ("s3", "CALLMEM_TEST_S3_URL")]
    {
        println!("cargo::rerun-if-env-changed={variable}");
        println!("cargo::rustc-check-cfg=cfg({server})");
        if [variable, "CI"].iter().any(|name| std::env::var_os(name).is_some_and(|value| !value.is_empty())) {
            println!("cargo::rustc-cfg={server}");
        }
    }
}
