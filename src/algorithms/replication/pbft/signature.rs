//! A stand-in for signatures: a checksum, which no fault and no traitor's strategy works out anew.

use serde::{Deserialize, Serialize};

pub type Signature = u32;

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Signed<T> {
    pub content: T,
    signature: Signature,
}

impl<T: Serialize> Signed<T> {
    pub fn new(content: T) -> Signed<T> {
        Signed { signature: sign(&content), content }
    }

    pub fn is_genuine(&self) -> bool {
        self.signature == sign(&self.content)
    }
}

/// FNV-1a, which is the same on every platform.
pub fn sign(content: &impl Serialize) -> Signature {
    let bytes = serde_json::to_vec(content).unwrap_or_default();
    bytes.into_iter().fold(0x811c_9dc5, |hash, byte| (hash ^ Signature::from(byte)).wrapping_mul(0x0100_0193))
}
