//! Counts the instructions, RAM and stack of each piece of work. The `bench` script runs it.
//!
//! Each piece is a function with the name that is printed, so that the script can link it alone
//! and find its code size.
#![no_std]
#![no_main]

use core::{array, ffi::c_void, hint::black_box};

use checks::println;
use cortex_m::peripheral::{SYST, syst::SystClkSource};
use perceptron_core::*;

checks::run!(all);

const CALLS: u32 = 1000;

/// Twice the instructions in a tick: QEMU runs one a nanosecond, on boards of 25 and 16 MHz.
const HALVES_A_TICK: u32 = if cfg!(target_abi = "eabihf") { 80 } else { 125 };

/// What an unused stack is painted with.
const PAINT: u32 = 0x5AC3_A53C;
const STACK_WORDS: usize = 4096;

/// Takes a state, a row and a class. Gives the class predicted, or whether it updated; −1 if refused.
type Work<S, X> = extern "C" fn(&mut S, &X, usize) -> i32;

extern "C" fn nothing<S, X>(_: &mut S, _: &X, _: usize) -> i32 {
    0
}

/// The ticks that [`CALLS`] calls take, and how many gave 1. The classes take turns on one row, so
/// that a learner is always wrong.
#[inline(never)]
fn ticks<S, X>(work: Work<S, X>, state: &mut S, x: &X, classes: usize) -> (u32, i32) {
    let (work, mut class, mut total, mut lowest) = (black_box(work), 0, 0, 0);
    let start = SYST::get_current();
    for _ in 0..CALLS {
        let result = work(state, x, class);
        (total, lowest) = (total + result, lowest | result);
        class = if class + 1 == classes { 0 } else { class + 1 };
    }
    let ticks = start.wrapping_sub(SYST::get_current()) & 0xFF_FFFF;
    assert!(lowest >= 0, "a row was refused");
    (ticks, total)
}

#[inline(never)]
fn stack<S, X>(work: Work<S, X>, state: &mut S, x: &X) -> usize {
    let top = cortex_m::register::msp::read() as *mut u32;
    // SAFETY: the words below the stack pointer are free RAM, and no interrupt is enabled.
    unsafe {
        for depth in 1..STACK_WORDS {
            top.sub(depth).write_volatile(PAINT);
        }
        black_box(work)(state, x, 0);
        let mut depth = STACK_WORDS - 1;
        while depth > 0 && top.sub(depth).read_volatile() == PAINT {
            depth -= 1;
        }
        4 * depth
    }
}

fn measure<S, X>(name: &str, work: Work<S, X>, mut state: S, x: &X, classes: usize) {
    // The first run fills any budget and lets the rates settle.
    for _ in 0..if name.contains("int_learn") { 17 } else { 1 } {
        ticks(work, &mut state, x, classes);
    }
    let (busy, total) = ticks(work, &mut state, x, classes);
    assert!(!name.contains("learn") || total == CALLS as i32, "{name} made {total} updates");
    let idle = ticks(nothing, &mut state, x, classes).0;
    // `nothing` is two instructions.
    let instructions = ((busy - idle) * HALVES_A_TICK + CALLS) / (2 * CALLS) + 2;
    println!("{name} {instructions} {} {}", size_of::<S>(), stack(work, &mut state, x));
}

fn class(result: Result<impl Label, Error>) -> i32 {
    result.map_or(-1, |label| label.index() as i32)
}

fn updated(result: Result<Outcome, Error>) -> i32 {
    result.map_or(-1, |outcome| outcome.updated.into())
}

/// Numbers from −1 to 1 with full mantissas, since software floating point is quicker on others.
fn noise<const N: usize>(seed: usize) -> [f32; N] {
    array::from_fn(|i| {
        ((seed * N + i + 1) as u32).wrapping_pow(3).wrapping_mul(0x9E37_79B1) as i32 as f32 / 2.2e9
    })
}

/// Measures the core and the exported C with `$n` features and `$k` classes.
macro_rules! size {
    ($n:literal, $k:literal, $shape:ty) => {{
        macro_rules! rust {
            ($name:literal, $start:expr, $row:expr, |$state:ident: $type:ty, $x:ident: $value:ty, $label:pat_param| $body:expr) => {{
                #[unsafe(export_name = concat!($name, "_", $n, "x", $k))]
                extern "C" fn work($state: &mut $type, $x: &[$value; $n], class: usize) -> i32 {
                    let $label = <$shape as Shape>::Label::from_index(class);
                    $body
                }
                measure(concat!($name, "_", $n, "x", $k), work, $start, $row, $k);
            }};
        }
        let rows: [[f32; $n]; 20] = array::from_fn(noise);
        let labels: [_; 20] = array::from_fn(|row| Label::from_index(row % $k));
        let mut recipe = Recipe::<$shape>::new();
        recipe.fit(&rows, &labels, Training { epochs: Some(2), ..Training::default() })?;
        let integer = IntLearner::from_recipe(&recipe, Quantiser::fit(&rows)?)?;
        let (x, counts) = (&noise(99), &array::from_fn(|i| i as i32 % 3 - 1));
        let q = &integer.quantiser().quantise(x)?;
        let classic = Learner::<$shape>::new().with_random_weights(1);

        rust!("f32_predict", recipe.model(), x, |s: Model<$shape>, x: f32, _| class(s.predict(x)));
        rust!("classic_learn", classic, x, |s: Learner<$shape>, x: f32, y| updated(s.learn(x, y)));
        rust!("recipe_predict", recipe.clone(), x, |s: Recipe<$shape>, x: f32, _| class(s.predict(x)));
        rust!("recipe_learn", recipe.clone(), x, |s: Recipe<$shape>, x: f32, y| updated(s.learn(x, y)));
        rust!("quantise_counts", integer.quantiser().clone(), counts, |s: Quantiser<$shape>, x: i32, _| {
            black_box(&s.quantise_counts(x));
            0
        });
        rust!("i16_predict", integer.model(), q, |s: IntModel<$shape>, q: i16, _| class(s.predict(q)));
        rust!("int_predict", integer.clone(), q, |s: IntLearner<$shape>, q: i16, _| class(s.predict(q)));
        rust!("int_learn", integer.clone(), q, |s: IntLearner<$shape>, q: i16, y| updated(s.learn(q, y)));
        unsafe extern "C" {
            #[link_name = concat!("c_f32_self_test_", $n, "x", $k)]
            safe fn f32_self_test() -> i32;
            #[link_name = concat!("c_i16_self_test_", $n, "x", $k)]
            safe fn i16_self_test() -> i32;
        }
        assert_eq!((f32_self_test(), i16_self_test()), (0, 0));
        c!(concat!("c_f32_predict_", $n, "x", $k), (), x, $k);
        c!(concat!("c_i16_predict_", $n, "x", $k), (), q, $k);
    }};
}

/// Measures a function of `c/`.
macro_rules! c {
    ($name:expr, $start:expr, $row:expr, $classes:expr) => {{
        unsafe extern "C" {
            #[link_name = $name]
            fn work(state: *mut c_void, x: *const c_void, class: usize) -> i32;
        }
        // SAFETY: each function of `c/` has this signature, and takes the state and row it is given.
        let work = unsafe { core::mem::transmute::<*const (), Work<_, _>>(work as *const ()) };
        measure($name, work, $start, $row, $classes);
    }};
}

#[unsafe(no_mangle)]
extern "C" fn rbf_budget16_learn_60x2(
    s: &mut KernelPerceptron<60, 16>,
    x: &[f32; 60],
    class: usize,
) -> i32 {
    updated(s.learn(x, class == 1))
}

#[unsafe(no_mangle)]
extern "C" fn rbf_landmarks16_predict_60x2(
    s: &mut (Landmarks<60, 16>, BinaryModel<16>),
    x: &[f32; 60],
    _: usize,
) -> i32 {
    class(s.1.predict(&s.0.map(x)))
}

fn all() -> Result<(), Error> {
    let mut timer = cortex_m::Peripherals::take().expect("they are taken once").SYST;
    timer.set_clock_source(SystClkSource::Core);
    timer.set_reload(0xFF_FFFF);
    timer.clear_current();
    timer.enable_counter();

    let (x, floats) = (&noise::<60>(99), [1, 2, 3].map(noise::<60>));
    let [q, w] = [*x, floats[0]].map(|values| values.map(|value| (value * 1000.0) as i16));
    c!("cmsis_f32_dot_60x2", floats[0], x, 2);
    c!("cmsis_f32_predict_60x2", floats, x, 2);
    c!("cmsis_f32_learn_60x2", noise::<61>(1).map(|w| w / 100.0), x, 2);
    c!("cmsis_i16_predict_60x2", w, &q, 2);

    size!(60, 2, Binary<60>);
    let kernel = Kernel::Rbf { gamma: 1.0 / 60.0 };
    measure(
        "rbf_budget16_learn_60x2",
        rbf_budget16_learn_60x2,
        KernelPerceptron::new(kernel)?,
        x,
        2,
    );
    let landmarks =
        Landmarks { kernel, centre: floats[1], scale: floats[2], rows: array::from_fn(noise) };
    let state = (landmarks, BinaryModel::new(noise(1), 0.1));
    measure("rbf_landmarks16_predict_60x2", rbf_landmarks16_predict_60x2, state, x, 2);
    size!(6, 2, Binary<6>);
    size!(256, 2, Binary<256>);
    size!(60, 10, Multi<60, 10>);
    Ok(())
}
