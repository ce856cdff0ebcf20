//! What holds for any input.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;

/// Decimals of every length, and ones at or next to the point halfway between two floats.
fn decimals() -> impl Strategy<Value = String> {
    let halfway = (1e-6f32..1e9, 5usize..30, any::<bool>()).prop_map(|(low, digits, plain)| {
        let middle = (f64::from(low) + f64::from(low.next_up())) / 2.0;
        let scaled = format!("{:.digits$}e+03", middle / 1000.0);
        if plain { format!("{middle:.digits$}") } else { scaled }
    });
    let written = "-?[0-9]{1,12}(\\.[0-9]{0,30})?([eE][-+]?[01][0-9]?)?";
    prop_oneof![halfway, written, "-?[0-9]{1,3}\\.[0-9]{1,7}", "0\\.0{0,30}[0-9]{1,9}e-[0-9]{2}"]
}

fn scraps() -> impl Strategy<Value = String> {
    let scraps = [
        ",", ",", ";", "\t", " ", "\n", "\n", "\n", "\r", "\"", "#", ":", "0", "1", "2.5", "-",
        "e", "a", "b", "?", "x", "label", "1:2", "é", "inf", "1,a\n", "2,b\n",
    ];
    prop::collection::vec(prop::sample::select(scraps.to_vec()), 0..40).prop_map(|all| all.concat())
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn numbers_are_correctly_rounded(numbers in prop::collection::vec(decimals(), 200)) {
        let bits = |rows: Vec<Vec<f32>>| Vec::from_iter(rows.iter().map(|row| row[0].to_bits()));
        let want = bits(numbers.iter().map(|text| vec![text.parse().unwrap()]).collect());
        let csv = table("x,label", 200, |row| format!("{},{}", numbers[row], row % 2));
        let data = read(&csv);
        prop_assert_eq!(&bits(rows(&data)), &want);
        let sparse = table("", 200, |row| format!("0 1:{}", numbers[row]));
        prop_assert_eq!(&bits(predict(&data, sparse).unwrap()), &want);
    }

    #[test]
    fn no_text_causes_a_panic_or_a_bad_row(texts in prop::collection::vec(scraps(), 30)) {
        let models = [read("x,c,label\n1,a,a\n2,b,b\n3,a,b\n"), read("1,a\n2,b\n"), read("a 2:1\nb")];
        for text in texts {
            let trained = read_as(&text, &Options::default());
            let trained = trained.iter().map(|data| (data, rows(data)));
            let new = models.iter().filter_map(|data| Some((data, predict(data, &text).ok()?)));
            for (data, rows) in trained.chain(new) {
                prop_assert!(rows.iter().all(|row| row.len() == data.schema().width()));
                prop_assert!(rows.concat().iter().all(|value| value.is_finite()));
                let json = serde_json::to_string(data.schema()).unwrap();
                prop_assert_eq!(&serde_json::from_str::<Schema>(&json).unwrap(), data.schema());
            }
        }
    }
}
