//! Looking up positions in a source map.

use base64::{Engine, prelude::BASE64_STANDARD};
use tabreins_conversion::MappedPositions;

pub fn mapped(map: &str, positions: &[(u32, u32)]) -> MappedPositions {
    let inline = map.strip_prefix("data:").and_then(|rest| BASE64_STANDARD.decode(rest.split_once(";base64,")?.1).ok());
    let Ok(map) = sourcemap::decode_slice(inline.as_deref().unwrap_or(map.as_bytes())) else { return Vec::new() };
    let original = |&(line, column): &(u32, u32)| {
        let (line, column) = (line.checked_sub(1)?, column.checked_sub(1)?);
        // The lookup falls back on an earlier line, which is other code.
        let is_indexed = matches!(map, sourcemap::DecodedMap::Index(_));
        let token = map.lookup_token(line, column).filter(|token| is_indexed || token.get_dst_line() == line)?;
        Some(format!("{}:{}:{}", token.get_source()?, token.get_src_line() + 1, token.get_src_col() + 1))
    };
    positions.iter().map(original).collect()
}
