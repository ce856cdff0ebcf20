//! Writes the memory map of the emulated board, and the bundled data sets as arrays.

use std::{collections::BTreeSet, env, error::Error, fs, path::PathBuf};

const ARM: &str = "MEMORY {
  FLASH : ORIGIN = 0x00000000, LENGTH = 1M
  RAM   : ORIGIN = 0x20000000, LENGTH = 128K
}";

const RISCV: &str = "MEMORY { RAM : ORIGIN = 0x80000000, LENGTH = 4M }";

fn main() -> Result<(), Box<dyn Error>> {
    let out = PathBuf::from(env::var("OUT_DIR")?);
    if env::var("CARGO_CFG_TARGET_OS")? == "none" {
        println!("cargo::rustc-link-search={}", out.display());
        if env::var("CARGO_CFG_TARGET_ARCH")? == "arm" {
            fs::write(out.join("memory.x"), ARM)?;
        } else {
            let aliases = ["TEXT", "RODATA", "DATA", "BSS", "HEAP", "STACK"]
                .map(|region| format!("\nREGION_ALIAS(\"REGION_{region}\", RAM);"));
            fs::write(out.join("memory.x"), RISCV.to_owned() + &aliases.concat())?;
            println!("cargo::rustc-link-arg=-Tmemory.x");
        }
        println!("cargo::rustc-link-arg=-Tlink.x");
    }

    let mut arrays = String::new();
    for name in ["SONAR", "IRIS"] {
        let path = format!("../../perceptron-data/data/{}.csv", name.to_lowercase());
        println!("cargo::rerun-if-changed={path}");
        let text = fs::read_to_string(path)?;
        let (rows, names): (Vec<&str>, Vec<&str>) =
            text.lines().skip(1).filter_map(|line| line.rsplit_once(',')).unzip();
        let rows = rows.iter().map(|row| row.split(',').map(str::parse).collect());
        let rows: Vec<Vec<f32>> = rows.collect::<Result<_, _>>()?;
        let classes = BTreeSet::from_iter(&names);
        let labels: Vec<usize> =
            names.iter().map(|name| classes.range::<&&str, _>(..name).count()).collect();
        let (count, width) = (rows.len(), rows[0].len());
        arrays += &format!("static {name}: [[f32; {width}]; {count}] = {rows:?};\n");
        arrays += &format!("static {name}_CLASSES: [usize; {count}] = {labels:?};\n");
    }
    Ok(fs::write(out.join("data.rs"), arrays)?)
}
