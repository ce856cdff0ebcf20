//! What lets one program start, print and end on each chip and on the host.
#![no_std]

#[cfg(not(target_os = "none"))]
extern crate std;

#[cfg(all(target_os = "none", target_arch = "arm"))]
pub use cortex_m_rt::entry;
#[cfg(all(target_os = "none", target_arch = "riscv32"))]
pub use riscv_rt::entry;
#[cfg(target_os = "none")]
pub use semihosting::{println, process::exit};
#[cfg(not(target_os = "none"))]
pub use std::{println, process::exit};

/// Runs a function that returns a `Result`, and ends with a status that tells how it went.
#[macro_export]
macro_rules! run {
    ($function:ident) => {
        #[cfg_attr(target_os = "none", $crate::entry)]
        fn main() -> ! {
            if let Err(error) = $function() {
                panic!("{error}");
            }
            $crate::exit(0)
        }

        #[cfg(target_os = "none")]
        #[panic_handler]
        fn panic(info: &core::panic::PanicInfo) -> ! {
            $crate::println!("{info}");
            $crate::exit(1)
        }
    };
}

/// Links each function into the program, with arguments of which the compiler knows nothing, and
/// makes linking fail if any of them can reach a panic.
#[macro_export]
macro_rules! link_without_panic {
    ($($function:expr),* $(,)?) => {
        #[$crate::entry]
        fn main() -> ! {
            loop {
                core::hint::black_box([$($function as *const ()),*]);
            }
        }

        #[panic_handler]
        fn panic(_: &core::panic::PanicInfo) -> ! {
            unsafe extern "C" {
                /// Defined nowhere.
                safe fn a_panic_is_reachable() -> !;
            }
            a_panic_is_reachable()
        }
    };
}
