//! Password hashing with Argon2id, arranged so that its working memory is returned to the system.

use std::collections::BTreeSet;

use anyhow::Context;
use argon2::password_hash::phc::{Output, ParamsString, PasswordHash, Salt};
use argon2::{Algorithm, Argon2, Block, Params, Version};
use unicode_normalization::UnicodeNormalization;

/// The capacity that is reserved for a hash's working memory, in blocks of 1 KiB.
///
/// The allocator would cache buffers of the usual size for each thread, until they added up to hundreds of megabytes.
/// It maps a buffer this large separately and unmaps it afterwards, and only the pages that are touched use memory.
const RESERVED_BLOCKS: usize = 64 * 1024;

/// Hashes a password with a new salt. The password is normalised to Unicode NFC first, since keyboards encode accents
/// in different ways.
pub(super) fn hash(password: &str) -> anyhow::Result<String> {
    let password = &String::from_iter(password.nfc());
    let params = Params::default();
    let salt = Salt::new(&rand::random::<[u8; 16]>())?;
    let hash = PasswordHash {
        algorithm: Algorithm::default().ident(),
        version: Some(Version::default().into()),
        params: ParamsString::try_from(&params)?,
        hash: Some(derive(&Argon2::from(params), password, &salt)?),
        salt: Some(salt),
    };
    Ok(hash.to_string())
}

/// Whether a password matches a stored hash. The hash may be of unnormalised text, so each Unicode form is tried.
pub(super) fn verify(hash: &str, password: &str) -> anyhow::Result<bool> {
    for form in BTreeSet::from([password.nfc().collect(), password.nfd().collect(), password.to_owned()]) {
        if is_hash_of(hash, &form)? {
            return Ok(true);
        }
    }
    Ok(false)
}

fn is_hash_of(hash: &str, password: &str) -> anyhow::Result<bool> {
    let hash = PasswordHash::new(hash)?;
    let version = hash.version.map(Version::try_from).transpose()?.unwrap_or_default();
    let argon2 = Argon2::new(hash.algorithm.as_str().parse()?, version, Params::try_from(&hash)?);
    // Outputs are compared in constant time.
    Ok(Some(derive(&argon2, password, &hash.salt.context("the hash has no salt")?)?) == hash.hash)
}

/// Runs Argon2 in a buffer with the capacity [`RESERVED_BLOCKS`].
fn derive(argon2: &Argon2, password: &str, salt: &Salt) -> anyhow::Result<Output> {
    let blocks = argon2.params().block_count();
    anyhow::ensure!(blocks <= RESERVED_BLOCKS, "the stored hash asks for too much memory");
    let mut memory = Vec::with_capacity(RESERVED_BLOCKS);
    memory.resize(blocks, Block::new());
    let mut output = vec![0; argon2.params().output_len().unwrap_or(Params::DEFAULT_OUTPUT_LEN)];
    argon2.hash_password_into_with_memory(password.as_bytes(), salt, &mut output, memory)?;
    Ok(Output::new(&output)?)
}

#[cfg(test)]
mod tests {
    use argon2::password_hash::{PasswordHasher, PasswordVerifier};

    use super::*;

    #[test]
    fn a_password_fits_in_either_unicode_form_however_it_was_stored() {
        let forms = ["p\u{e2}ss", "pa\u{302}ss"];
        for typed in forms {
            let unnormalised = Argon2::default().hash_password(typed.as_bytes()).unwrap().to_string();
            for stored in [unnormalised, hash(typed).unwrap()] {
                assert!(forms.iter().all(|guess| verify(&stored, guess).unwrap()));
            }
        }
    }

    #[test]
    fn its_hashes_and_the_librarys_own_are_interchangeable() {
        let theirs = Argon2::default().hash_password("pâss".as_bytes()).unwrap().to_string();
        assert_eq!(["pâss", "pass"].map(|guess| verify(&theirs, guess).unwrap()), [true, false]);
        let ours = hash("pâss").unwrap();
        assert!(Argon2::default().verify_password("pâss".as_bytes(), ours.as_str()).is_ok());
        assert_ne!(ours, hash("pâss").unwrap());
    }
}
