//! `--each`: one record for each item of a parsed list.

use indexmap::IndexMap;

use crate::records::json::{self, Json, Kind};

pub struct Items {
    /// The list's field.
    pub list: String,
    /// The properties of its items, where those are objects.
    pub properties: Vec<String>,
}

impl Items {
    /// An object's properties become fields; any other item takes the list's place. A null list
    /// gives one record of nulls, so that a failed answer is not lost. Returns how many were written.
    pub fn write(&self, record: &str, out: &mut Vec<u8>) -> usize {
        let fields: IndexMap<_, _> =
            Json(record).members().map(|(name, value)| (name.into_owned(), value.0)).collect();
        let list = fields.get(&self.list).map_or(Json::NULL, |list| Json(list));
        let items =
            if list.kind() == Kind::List { list.items().into_vec() } else { vec![Json::NULL] };
        for (index, item) in items.iter().enumerate() {
            let (mut fields, book) = (fields.clone(), Json(fields["parse"]));
            let mut was: IndexMap<_, _> = book
                .get("was")
                .into_iter()
                .flat_map(Json::members)
                .map(|(name, old)| (name.into_owned(), old.0))
                .collect();
            fields[&self.list] = item.0;
            if !self.properties.is_empty() {
                fields.shift_remove(&self.list);
            }
            for name in &self.properties {
                let (own, new) = (
                    fields.entry(name.clone()).or_insert("null"),
                    item.get(name).unwrap_or(Json::NULL),
                );
                // What an item leaves out, such as the author, the record may know.
                if !new.is_null() && *own != new.0 {
                    was.extend(
                        (*own != "null" && !was.contains_key(name)).then(|| (name.clone(), *own)),
                    );
                    *own = new.0;
                }
            }
            let (number, was) = (
                (index + 1).to_string(),
                json::object(was.iter().map(|(name, old)| (&**name, *old))),
            );
            let others: Vec<_> = book.members().filter(|(name, _)| name != "was").collect();
            let added = [
                (!list.is_null()).then_some(("item", &*number)),
                (was != "{}").then_some(("was", &*was)),
            ]
            .into_iter()
            .flatten();
            let book =
                json::object(others.iter().map(|(name, value)| (&**name, value.0)).chain(added));
            fields["parse"] = &book;
            out.extend(
                json::object(fields.iter().map(|(name, value)| (&**name, *value)))
                    .bytes()
                    .chain([b'\n']),
            );
        }
        items.len()
    }
}
