//! Distinct names for columns.

use foldhash::HashMap;

/// The names given out so far, each with the last suffix tried on it.
#[derive(Default)]
pub struct Names(HashMap<String, u32>);

impl Names {
    /// The name, or `name_2`, `name_3` and so on when it is taken.
    pub fn unique(&mut self, name: String) -> String {
        let mut candidate = name.clone();
        while self.0.contains_key(&candidate) {
            let suffix = self.0.entry(name.clone()).and_modify(|suffix| *suffix += 1).or_default();
            candidate = format!("{name}_{suffix}");
        }
        self.0.insert(candidate.clone(), 1);
        candidate
    }
}
