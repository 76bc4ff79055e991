//! A site's web storage and its source maps.

operations! {
    Read ReadStorage { area: StorageArea } -> Vec<StoredItem>;
    /// An item without a value is removed. It answers with why the browser refused.
    Act WriteStorage { area: StorageArea, items: Vec<(String, Option<String>)> } -> Option<String>;
    /// The address that a script gives for its source map.
    Read FindSourceMap { script: String, max_bytes: usize } -> Option<String>;
    Read FetchSourceMap { url: String, max_bytes: usize } -> Option<String>;
}

values! {
    #[derive(Copy)]
    pub enum StorageArea { Local, Session }

    pub struct StoredItem { pub name: String, pub value: String }
}
