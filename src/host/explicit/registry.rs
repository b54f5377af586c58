//! Finds what the debugger knows of a wgpu object that comes back in a descriptor.

use std::hash::Hash;
use std::ops::Deref;
use std::sync::{Arc, Weak};

use parking_lot::Mutex;
use rustc_hash::FxHashMap;

pub(super) struct Registry<K: Hash + Eq, V>(Arc<Mutex<Entries<K, V>>>);

type Entries<K, V> = FxHashMap<K, Weak<Entry<K, V>>>;

/// A wgpu object and our value for it. It can be found for as long as it lives.
pub(super) struct Entry<K: Hash + Eq, V> {
    pub key: K,
    value: V,
    registry: Registry<K, V>,
}

impl<K: Hash + Eq + Clone, V> Registry<K, V> {
    pub fn insert(&self, key: K, value: V) -> Arc<Entry<K, V>> {
        let entry = Arc::new(Entry { key: key.clone(), value, registry: self.clone() });
        self.0.lock().insert(key, Arc::downgrade(&entry));
        entry
    }

    pub fn get(&self, key: &K) -> Option<Arc<Entry<K, V>>> {
        self.0.lock().get(key)?.upgrade()
    }
}

impl<K: Hash + Eq, V> Default for Registry<K, V> {
    fn default() -> Self {
        Self(Arc::default())
    }
}

impl<K: Hash + Eq, V> Clone for Registry<K, V> {
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }
}

impl<K: Hash + Eq, V> Deref for Entry<K, V> {
    type Target = V;

    fn deref(&self) -> &V {
        &self.value
    }
}

impl<K: Hash + Eq, V> Drop for Entry<K, V> {
    fn drop(&mut self) {
        self.registry.0.lock().remove(&self.key);
    }
}

impl<K: Hash + Eq + std::fmt::Debug, V> std::fmt::Debug for Entry<K, V> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.key.fmt(f)
    }
}
