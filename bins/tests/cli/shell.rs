//! A scratch folder in which shell commands find the executables under test.

use std::{
    env, fs,
    path::{Path, PathBuf},
    process::Command,
};

use serde_json::Value;
use tempfile::TempDir;

pub fn root() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap().into()
}

pub struct Scratch(TempDir);

pub struct Ran {
    pub status: i32,
    pub out: String,
    pub err: String,
}

impl Scratch {
    /// It holds links to `pipelines`, `schemas` and `testdata`, as the project's root would.
    pub fn new() -> Self {
        let folder = TempDir::new().unwrap();
        for name in ["pipelines", "schemas", "testdata"] {
            std::os::unix::fs::symlink(root().join(name), folder.path().join(name)).unwrap();
        }
        Self(folder)
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) -> &Self {
        fs::write(self.path(name), content).unwrap();
        self
    }

    pub fn write_records(&self, name: &str, records: &[Value]) -> &Self {
        self.write(name, records.iter().map(|record| format!("{record}\n")).collect::<String>())
    }

    pub fn command(&self, script: &str) -> Command {
        let executables = Path::new(env!("CARGO_BIN_EXE_probity")).parent().unwrap();
        let path = format!("{}:{}", executables.display(), env::var("PATH").unwrap());
        let mut command = Command::new("bash");
        command.args(["-o", "pipefail", "-c", script]).current_dir(self.0.path());
        command.env("PATH", path).env_remove("COLUMNS").env_remove("CLICOLOR_FORCE");
        command.env("OPENAI_BASE_URL", &*crate::model::URL).env_remove("OPENAI_API_KEY");
        command
    }

    pub fn run(&self, script: &str) -> Ran {
        let output = self.command(script).output().unwrap();
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Ran {
            status: output.status.code().unwrap(),
            out: text(output.stdout),
            err: text(output.stderr),
        }
    }

    /// The output of a command that must succeed.
    pub fn output(&self, script: &str) -> String {
        let ran = self.run(script);
        assert_eq!(ran.status, 0, "{script}: {}", ran.err);
        ran.out
    }

    pub fn records(&self, script: &str) -> Vec<Value> {
        records(&self.output(script))
    }
}

pub fn records(lines: &str) -> Vec<Value> {
    lines.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

/// Equal by value: `1.0` is `1`, and the order of keys does not count.
pub fn alike(a: &Value, b: &Value, tolerance: f64) -> bool {
    match (a, b) {
        (Value::Number(x), Value::Number(y)) if x.is_f64() || y.is_f64() => {
            (x.as_f64().unwrap() - y.as_f64().unwrap()).abs() <= tolerance
        }
        (Value::Array(a), Value::Array(b)) => {
            a.len() == b.len() && a.iter().zip(b).all(|(a, b)| alike(a, b, tolerance))
        }
        (Value::Object(a), Value::Object(b)) => {
            a.len() == b.len()
                && a.iter().all(|(key, a)| b.get(key).is_some_and(|b| alike(a, b, tolerance)))
        }
        _ => a == b,
    }
}

#[track_caller]
pub fn assert_alike(got: &[Value], want: &[Value]) {
    assert_eq!(got.len(), want.len());
    got.iter()
        .zip(want)
        .for_each(|(got, want)| assert!(alike(got, want, 0.0), "got {got}\nwant {want}"));
}

/// Every field of each wanted row is in the row that was got, to 1e-9.
#[track_caller]
pub fn assert_figures(got: &[Value], want: &[Value]) {
    assert_eq!(got.len(), want.len());
    for (got, want) in got.iter().zip(want) {
        for (name, value) in want.as_object().unwrap() {
            assert!(
                alike(&got[name], value, 1e-9),
                "{name} is {}, not {value}, in {got}",
                got[name]
            );
        }
    }
}
