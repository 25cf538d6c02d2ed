//! Values read as verdicts and truths, the same way in every filter.

use super::json::{Json, Kind};

impl Json<'_> {
    /// A label's spelling. A blank one is no label.
    pub fn spelling(self) -> Option<String> {
        self.key().map(|text| text.trim().to_owned()).filter(|text| !text.is_empty())
    }

    /// The labels that a truth holds. `None` while it is not known.
    pub fn truths(self) -> Option<Vec<String>> {
        if self.kind() == Kind::List {
            return Some(self.items().into_iter().filter_map(Json::spelling).collect());
        }
        let text = self.spelling()?;
        // A list that went through a CSV file comes back as text, as JSON, Python or numpy spell it.
        let listed = |text: &str| {
            serde_json::from_str::<Vec<serde_json::Value>>(text).ok().map(|_| Json(text).truths())
        };
        let requoted = || text.replace("' '", "','").replace("'\n '", "','").replace('\'', "\"");
        let list = text.starts_with('[').then(|| listed(&text).or_else(|| listed(&requoted())));
        list.flatten().unwrap_or(Some(vec![text]))
    }
}
