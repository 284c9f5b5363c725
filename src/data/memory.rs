//! Named values that one function both saves and restores.

use std::collections::BTreeMap;

use ciborium::Value;
use serde::{Deserialize, Serialize, de::DeserializeOwned};

/// What something has learnt. A value that is absent, or of another type, is left as it is when restoring, so a memory
/// from another version of the program gives all that still applies.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Memory(BTreeMap<String, Value>);

/// Passes values into a [`Memory`], or out of one.
pub struct Keeper<'m> {
    way: Way<'m>,
    path: String,
}

enum Way<'m> {
    Saving(&'m mut Memory),
    Restoring(&'m Memory),
}

impl Memory {
    /// The values that `visit` shows.
    pub fn save(visit: impl FnOnce(&mut Keeper)) -> Self {
        let mut memory = Self::default();
        visit(&mut Keeper { way: Way::Saving(&mut memory), path: String::new() });
        memory
    }

    /// Replaces the values that `visit` shows.
    pub fn restore(&self, visit: impl FnOnce(&mut Keeper)) {
        visit(&mut Keeper { way: Way::Restoring(self), path: String::new() });
    }
}

impl Keeper<'_> {
    /// Saves or restores one value.
    pub fn keep<T: Serialize + DeserializeOwned>(&mut self, name: &str, value: &mut T) {
        let key = format!("{}{name}", self.path);
        match &mut self.way {
            Way::Saving(memory) => _ = memory.0.insert(key, Value::serialized(value).expect("plain data is a value")),
            Way::Restoring(memory) => {
                if let Some(saved) = memory.0.get(&key).and_then(|saved| saved.deserialized().ok()) {
                    *value = saved;
                }
            }
        }
    }

    /// Puts a name before those that `visit` gives. It should hold any size that they must fit.
    pub fn within(&mut self, name: impl std::fmt::Display, visit: impl FnOnce(&mut Self)) {
        let outer = self.path.len();
        self.path += &format!("{name}/");
        visit(self);
        self.path.truncate(outer);
    }

    /// The same for each item of a list, which fits only a list of its length.
    pub fn each<T>(&mut self, name: &str, items: &mut [T], mut visit: impl FnMut(&mut T, &mut Self)) {
        let count = items.len();
        for (index, item) in items.iter_mut().enumerate() {
            self.within(format_args!("{name} {index} of {count}"), |keeper| visit(item, keeper));
        }
    }
}
