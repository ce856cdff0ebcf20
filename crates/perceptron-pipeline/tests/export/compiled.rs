//! Exports are compiled, all into one program, and must answer every row as the host does.

use std::{fmt::Write, fs, path::Path, process::Command};

use perceptron_data::Features;

use super::*;

struct Case {
    pipeline: Pipeline,
    precision: Precision,
    rows: Vec<Vec<f32>>,
}

fn dense(data: &Dataset) -> Vec<Vec<f32>> {
    let Features::Sparse(Sparse { starts, indices, values }) = data.features() else {
        return data.slices().unwrap().map(<[f32]>::to_vec).collect();
    };
    let row = |span: &[usize]| {
        let mut x = vec![0.0; data.schema().width()];
        (span[0]..span[1]).for_each(|entry| x[indices[entry] as usize] = values[entry]);
        x
    };
    starts.windows(2).map(row).collect()
}

fn cases() -> Vec<Case> {
    let files =
        ["clean/wdbc.csv", "clean/optdigits.test.csv", "clean/letter.test.csv", "wild/heart_scale"];
    let sources =
        [Source::bytes("awkward.csv", AWKWARD.as_bytes()), builtin("iris"), builtin("sonar")];
    let sets: Vec<_> = sources.into_iter().chain(files.map(shared)).map(read).collect();
    let mut models: Vec<_> = sets.iter().map(|data| (train(data, None), data)).collect();
    assert!(models[0].0.model().centre().is_some());
    for kernel in [KernelKind::Linear, KernelKind::Polynomial, KernelKind::Rbf] {
        models.extend([&sets[2], &sets[5]].map(|data| (train(data, Some(kernel)), data)));
    }
    let spare = exported_state(&models[1].0, Precision::F32, 2);
    let untaught = Device::open(models[1].0.clone(), &spare).unwrap().into_pipeline().unwrap();
    models.push((untaught, &sets[1]));

    let mut cases = Vec::new();
    for (pipeline, data) in models {
        let mut rows = dense(data);
        // Rows ever further out, through the underflow of `exp` and the saturation of `i16`.
        let far = (-400..400).map(|step: i32| {
            let factor = 1.01_f32.powi(step.abs()).powi(if step % 5 == 0 { 6 } else { 1 });
            rows[0].iter().map(|x| x * factor.copysign(step as f32)).collect()
        });
        rows.extend(far.collect::<Vec<_>>());
        if pipeline.landmarks().is_none() {
            cases.push(Case {
                pipeline: pipeline.clone(),
                precision: Precision::I16,
                rows: rows.clone(),
            });
        }
        for bad in [f32::NAN, f32::INFINITY] {
            rows.push([&[bad], &rows[0][1..]].concat());
        }
        cases.push(Case { pipeline, precision: Precision::F32, rows });
    }
    cases
}

impl Case {
    fn code(&self, language: Language, name: &str) -> String {
        let trainable = language == Language::Rust && self.pipeline.learner().is_some();
        let (precision, name) = (self.precision, name.into());
        let spare_classes = usize::from(trainable && precision == Precision::I16);
        let export = Export { language, precision, trainable, spare_classes, name };
        export.run(&self.pipeline, None).unwrap().code
    }

    /// The labels and names; then for each row its class and the bits of its first score, or −1.
    /// In `i16`, the row cut to whole numbers follows.
    fn expected(&self) -> String {
        let (schema, model) = (self.pipeline.schema(), self.pipeline.model());
        let names = schema.classes().iter().cloned().chain(schema.features().map(|f| f.name()));
        let mut out: String = names.map(|name| name + "\n").collect();
        let planes = model.shape().planes();
        if self.precision == Precision::I16 {
            let state = exported_state(&self.pipeline, Precision::I16, 0);
            let quantiser = DynIntClassifier::load(&state).unwrap().quantiser().clone();
            let (model, mut scores) =
                (IntModel::from_model(model, &quantiser).unwrap(), vec![0; planes]);
            for x in &self.rows {
                let pairs = quantiser.scales().iter().zip(x);
                let both =
                    pairs.map(|(s, &x)| (s.quantise(x).unwrap(), s.quantise_count(x as i32)));
                for q in <[Vec<i16>; 2]>::from(both.unzip()) {
                    model.scores(&q, &mut scores).unwrap();
                    writeln!(out, "{} {}", model.predict(&q).unwrap(), scores[0] as u32).unwrap();
                }
            }
            return out;
        }
        for x in &self.rows {
            let mut scores = vec![0.0; planes];
            match self.pipeline.predict_one(x) {
                Ok(class) => {
                    model.scores(&self.inputs(x), &mut scores).unwrap();
                    writeln!(out, "{class} {}", scores[0].to_bits()).unwrap();
                }
                Err(_) => out += "-1\n",
            }
        }
        out
    }

    fn inputs(&self, x: &[f32]) -> Vec<f32> {
        let Some(map) = self.pipeline.landmarks() else { return x.to_vec() };
        let z: Vec<_> = (0..x.len()).map(|i| map.scale[i] * (x[i] - map.centre[i])).collect();
        let mut similarities = vec![0.0; map.count()];
        map.kernel.similarities(&z, Dense { values: &map.rows, width: x.len() }, &mut similarities);
        similarities
    }
}

fn run(folder: &Path, command: &str) -> String {
    let mut words = command.split_whitespace();
    let output =
        Command::new(words.next().unwrap()).args(words).current_dir(folder).output().unwrap();
    let said = String::from_utf8_lossy(&output.stderr);
    assert!(output.status.success() && said.is_empty(), "{command}: {said}");
    String::from_utf8(output.stdout).unwrap()
}

/// Writes each case's code and rows into a folder, and returns it with what the program must print.
fn lay_out(cases: &[Case], language: Language, extension: &str) -> (PathBuf, String) {
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("export-{extension}"));
    fs::create_dir_all(&folder).unwrap();
    for (index, case) in cases.iter().enumerate() {
        let name = format!("m{index}");
        fs::write(folder.join(&name).with_extension(extension), case.code(language, &name))
            .unwrap();
        let bytes: Vec<u8> = case.rows.iter().flatten().flat_map(|x| x.to_ne_bytes()).collect();
        fs::write(folder.join(name + ".rows"), bytes).unwrap();
    }
    (folder, cases.iter().map(Case::expected).collect())
}

fn assert_same(found: &str, expected: &str, how: &str) {
    let difference = found.lines().zip(expected.lines()).enumerate().find(|(_, (a, b))| a != b);
    assert_eq!((difference, found.len()), (None, expected.len()), "{how}");
}

#[test]
#[ignore = "needs PERCEPTRON_DATA, cc and c++"]
fn c_agrees_with_the_host() {
    let cases = cases();
    let (folder, expected) = lay_out(&cases, Language::C, "h");
    let (mut includes, mut body) = (String::new(), String::new());
    for (index, case) in cases.iter().enumerate() {
        let map = if case.pipeline.landmarks().is_some() { "M_map(x, mapped)" } else { "x" };
        let answer = match case.precision {
            Precision::F32 => format!(
                "float mapped[M_INPUTS]; (void)mapped;
                if (M_predict(x) < 0) puts(\"-1\"); else show(M_predict(x), M_bits(M_score({map}, 0)));"
            ),
            _ => "int16_t q[M_FEATURES]; int32_t counts[M_FEATURES];
                for (int i = 0; i < M_FEATURES; i++) counts[i] = whole(x[i]);
                M_quantize(x, q); show(M_predict(q), (uint32_t)M_score(q, 0));
                M_quantize_counts(counts, q); show(M_predict(q), (uint32_t)M_score(q, 0));".into(),
        };
        includes += &format!("#include \"m{index}.h\"\n").repeat(2);
        body += &format!(
            "{{ FILE *rows = fopen(\"m{index}.rows\", \"rb\"); float x[M_FEATURES];
            if (M_self_test() != 0) return 1;
            for (int i = 0; i < M_CLASSES; i++) puts(M_labels[i]);
            for (int i = 0; i < M_FEATURES; i++) puts(M_feature_names[i]);
            while (fread(x, sizeof x, 1, rows)) {{ {answer} }} }}\n"
        )
        .replace("M_", &format!("m{index}_"));
    }
    let main = format!(
        "#include <stdio.h>\n{includes}
        static void show(int found, uint32_t bits) {{ printf(\"%d %lu\\n\", found, (unsigned long)bits); }}
        static int32_t whole(float x) {{ return x >= 2147483648.0f ? INT32_MAX : x < -2147483648.0f ? INT32_MIN : (int32_t)x; }}
        int main(void) {{ {body} return 0; }}\n"
    );
    fs::write(folder.join("main.c"), main).unwrap();
    fs::write(folder.join("unused.c"), includes).unwrap();

    let strict = "-Wall -Wextra -pedantic -Wconversion -Wdouble-promotion -Wshadow";
    // GNU C and C++ fuse multiply and add wherever the machine can.
    for compiler in [
        "cc -std=c99 -O1 -fsanitize=undefined",
        "cc -O2 -march=native",
        "cc -Os -march=native -ffp-contract=fast -fassociative-math -fno-signed-zeros -fno-trapping-math",
        "c++ -x c++ -std=c++11 -O2 -march=native",
    ] {
        run(&folder, &format!("{compiler} {strict} -c unused.c"));
        run(&folder, &format!("{compiler} {strict} main.c -o main"));
        assert_same(&run(&folder, folder.join("main").to_str().unwrap()), &expected, compiler);
    }
}

#[test]
#[ignore = "needs PERCEPTRON_DATA and clippy"]
fn rust_agrees_with_the_host() {
    let cases = cases();
    let (folder, expected) = lay_out(&cases, Language::Rust, "rs");
    let (mut modules, mut body) = (String::new(), String::new());
    for (index, case) in cases.iter().enumerate() {
        let planes = case.pipeline.model().shape().planes();
        let map = if case.pipeline.landmarks().is_some() { "&LANDMARKS.map(x)" } else { "x" };
        let answer = match case.precision {
            Precision::F32 => format!(
                "let mut scores = [0.0; {planes}];
                match (predict(x), MODEL.scores({map}, &mut scores)) {{
                    (Ok(class), _) => println!(\"{{class}} {{}}\", scores[0].to_bits()),
                    (Err(_), _) => println!(\"-1\"),
                }}"
            ),
            _ => format!(
                "for q in [QUANTISER.quantise(x).unwrap(), QUANTISER.quantise_counts(&x.map(|x| x as i32))] {{
                    let mut scores = [0; {planes}];
                    MODEL.scores(&q, &mut scores).unwrap();
                    println!(\"{{}} {{}}\", predict(&q).unwrap(), scores[0] as u32);
                }}"
            ),
        };
        let learner = if case.pipeline.learner().is_some() { "&& learner().is_ok()" } else { "" };
        writeln!(modules, "mod m{index};").unwrap();
        body += &format!(
            "{{ use m{index}::*;
            assert!(self_test() {learner});
            LABELS.iter().chain(&FEATURE_NAMES).for_each(|name| println!(\"{{name}}\"));
            for x in rows(\"m{index}.rows\").as_chunks().0 {{ {answer} }} }}\n"
        );
    }
    let core = Path::new(env!("CARGO_MANIFEST_DIR")).join("../perceptron-core");
    let manifest = format!(
        "package = {{ name = 'exports', edition = '2024' }}
        workspace = {{}}
        lib.path = 'lib.rs'
        bin = [{{ name = 'main', path = 'main.rs' }}]
        dependencies.perceptron-core.path = {core:?}
        profile.dev = {{ opt-level = 1, debug = false }}"
    );
    let main = format!(
        "use perceptron_core::FeatureMap;\n{modules}
        fn rows(file: &str) -> Vec<f32> {{
            std::fs::read(file).unwrap().as_chunks().0.iter().copied().map(f32::from_ne_bytes).collect()
        }}
        fn main() {{ {body} }}"
    );
    fs::write(folder.join("Cargo.toml"), manifest).unwrap();
    fs::write(folder.join("lib.rs"), format!("#![no_std]\n{modules}")).unwrap();
    fs::write(folder.join("main.rs"), main).unwrap();
    run(&folder, "cargo clippy --quiet --offline --target-dir target --lib -- -W clippy::pedantic");
    assert_same(
        &run(&folder, "cargo run --quiet --offline --target-dir target"),
        &expected,
        "Rust",
    );
}
