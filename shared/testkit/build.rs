//! A test on a real server is `ignored` unless its URL is set. In CI it runs regardless, so that a missing one fails.

fn main() {
    let is_set = |variable: &str| {
        println!("cargo::rerun-if-env-changed={variable}");
        std::env::var_os(variable).is_some_and(|value| !value.is_empty())
    };
    for (server, variable) in
        [("nats", "CALLMEM_TEST_NATS_URL"), ("postgres", "CALLMEM_TEST_POSTGRES_URL"), ("s3", "CALLMEM_TEST_S3_URL")]
    {
        println!("cargo::rustc-check-cfg=cfg({server})");
        // In CI the URL is not watched, or each step that sets it otherwise would build the tests again.
        if is_set("CI") || is_set(variable) {
            println!("cargo::rustc-cfg={server}");
        }
    }
}
