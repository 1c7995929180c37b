//! The conformance suite of each port. An adapter is right when it passes its port's suite.

pub mod blobs;
pub mod broker;
pub mod bus;
pub mod calls;
pub mod console;
pub mod erasure;
pub mod events;
pub mod index;
pub mod keys;
pub mod knowledge;
pub mod live;
pub mod memory;
pub mod models;
pub mod servers;
pub mod store;
pub mod summaries;

use callmem_domain::{ConversationKey, Revision, Tenant};

/// Applies a port's suite to an adapter, as in `conform!(bus, sqlite_bus)`, in a module named after the fixture.
///
/// The fixture is an async function that gives the adapter, empty, and something to keep alive beside it.
#[macro_export]
macro_rules! conform {
    ($port:ident, $fixture:ident) => {
        $crate::conform!($port, $fixture, #[cfg(test)]);
    };
    ($port:ident, $fixture:ident, #[$attribute:meta]) => {
        mod $fixture {
            $crate::$port!(#[$attribute] $fixture);
        }
    };
    (@tests #[$attribute:meta] $port:ident $fixture:ident $($test:ident)*) => {$(
        #[tokio::test(flavor = "multi_thread", worker_threads = 2)]
        #[$attribute]
        async fn $test() {
            let (adapter, _kept) = super::$fixture().await;
            $crate::$port::$test(&adapter).await;
        }
    )*};
}

/// Makes a module's `tests` into a suite. A test that is not listed is dead code, so the compiler says so.
macro_rules! suite {
    ($port:ident, $adapter:ty: $($test:ident)*) => {
        $(
            #[doc(hidden)]
            pub async fn $test(adapter: &$adapter) {
                tests::$test(adapter).await
            }
        )*

        #[doc(hidden)]
        #[macro_export]
        macro_rules! $port {
            (#[$attribute:meta] $fixture:ident) => {
                $crate::conform!(@tests #[$attribute] $port $fixture $($test)*);
            };
        }
    };
}
use suite;

/// Two tenants, one's name beginning the other's.
fn tenants() -> (Tenant, Tenant) {
    ("acme".parse().unwrap(), "acme-2".parse().unwrap())
}

fn revision(conversation: u8, number: u32) -> Revision {
    Revision { conversation: ConversationKey([conversation; 16]), number }
}
