//! No address or archive makes its parser panic.

#[path = "../../tests/damage.rs"]
mod damage;

use std::fs;

use proptest::prelude::*;
use sha2::{Digest, Sha256};
use tuner_core::Artifact;

use self::damage::damaged;
use crate::{Address, archive};

const BLOCK: usize = 512;

fn packed() -> Vec<u8> {
    let (folder, mut bytes) = (tempfile::tempdir().unwrap(), Vec::new());
    fs::write(folder.path().join("w".repeat(200)), "weights").unwrap();
    archive::pack(folder.path(), "top".as_ref(), &mut bytes).unwrap();
    bytes
}

/// Mends the checksums, without which no damaged header would be read at all.
fn sealed(mut bytes: Vec<u8>) -> Vec<u8> {
    for block in bytes.chunks_exact_mut(BLOCK).filter(|block| block[257..].starts_with(b"ustar")) {
        let mut header = tar::Header::from_byte_slice(block).clone();
        header.set_cksum();
        block.copy_from_slice(header.as_bytes());
    }
    bytes
}

proptest! {
    #[test]
    fn a_damaged_address_is_refused_or_reads_back(
        bytes in damaged(&[b"chief:50051", b"http://10.0.0.1:1/", b"https://[::1]:443"], "http https :// @ / ? # 65536"),
    ) {
        if let Ok(address) = String::from_utf8_lossy(&bytes).parse::<Address>() {
            prop_assert_eq!(address.to_string().parse::<Address>().unwrap().to_string(), address.to_string());
        }
    }

    #[test]
    fn a_damaged_archive_with_the_right_hash_leaves_only_plain_files_in_its_folder(
        bytes in damaged(&[&packed()], "../x 77777777777 1 2 3 5 6 L K S x g").prop_map(sealed),
    ) {
        let outer = tempfile::tempdir().unwrap();
        let folder = tempfile::tempdir_in(&outer).unwrap();
        let artifact = Artifact { sha256: <[u8; 32]>::from(Sha256::digest(&bytes)).into(), bytes: bytes.len() as u64 };
        let unpacked = archive::unpack(bytes.as_slice(), &artifact, folder.path());
        prop_assert!(!matches!(unpacked, Err(archive::UnpackError::Damaged)));
        prop_assert_eq!(fs::read_dir(&outer).unwrap().count(), 1);
        prop_assert!(archive::walk(folder.path()).flatten().all(|entry| !entry.path_is_symlink()));
    }
}
