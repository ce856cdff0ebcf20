//! Starts from an exported model, classifies a stream, learns from corrections, saves what it has
//! learned, restarts and goes on. `cargo run` runs it on an emulated micro:bit, a Cortex-M0.
//!
//! `model.rs` is made by:
//!
//! ```sh
//! perceptron train builtin:iris -o iris.json
//! perceptron export iris.json --to rust --precision i16 --trainable -o src/model.rs
//! ```
#![no_std]
#![no_main]

mod flash;
mod model;
mod sensor;

use core::ops::Range;

use embedded_storage::nor_flash::NorFlashErrorKind;
use perceptron_core::{FlashError, FlashStore, Label};
use semihosting::{println, process};

/// The pages that `memory/memory.x` leaves free.
const CHECKPOINTS: Range<u32> = 248 * 1024..256 * 1024;

type Error = FlashError<NorFlashErrorKind>;

#[cortex_m_rt::entry]
fn main() -> ! {
    assert!(model::self_test());
    if let Err(error) = run() {
        panic!("{error}");
    }
    process::exit(0)
}

fn run() -> Result<(), Error> {
    let mut store = FlashStore::new(flash::Flash, CHECKPOINTS, model::ID)?;
    if let Some(mut learner) = store.load()? {
        println!("Resumed from flash");
        return classify_and_learn(&mut learner);
    }

    println!("Starting from the exported model, with a sensor that has drifted");
    let mut learner = model::learner()?;
    for _ in 0..3 {
        classify_and_learn(&mut learner)?;
        // Each save erases a page, and pages wear out: save after a batch, not after every row.
        store.save(&learner)?;
    }
    println!("Saved; restarting");
    cortex_m::peripheral::SCB::sys_reset()
}

/// Classifies each reading, and then learns from its true class.
fn classify_and_learn(learner: &mut model::Learner) -> Result<(), Error> {
    let (mut right, mut readings) = (0, 0);
    for (x, label) in sensor::readings() {
        // An `f32` export has no quantiser, and takes `x` as it is.
        let q = learner.quantiser().quantise(&x)?;
        right += u32::from(model::LABELS.get(learner.predict(&q)?.index()) == Some(&label));
        readings += 1;
        if let Some(class) = model::LABELS.iter().position(|known| *known == label) {
            learner.learn(&q, Label::from_index(class))?;
        }
    }
    println!("  {right} of {readings} right");
    Ok(())
}

#[panic_handler]
fn panic(info: &core::panic::PanicInfo) -> ! {
    println!("{info}");
    process::exit(1)
}
