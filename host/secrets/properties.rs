//! Seeded property tests for the stored forms.

use proptest::prelude::*;
use proptest::sample::Index;

use super::{Failure, Key, cbc, gcm};

proptest! {
    #![proptest_config(crate::testing::seeded())]

    #[test]
    fn both_forms_round_trip_property(text in "\\PC{0,40}", key: Key, salt: [u8; 16], nonce: [u8; 12]) {
        prop_assert_eq!(cbc::open(&cbc::seal(&text, salt, &key), |_| key), Ok(text.clone()));
        let sealed = gcm::seal(&text, salt, nonce, &key).unwrap();
        prop_assert_eq!(gcm::open(&sealed[gcm::TAG.len()..], |_| key), Ok(text));
    }

    #[test]
    fn a_damaged_gcm_form_gives_no_other_text_property(place: Index, damage in "[a-zA-Z0-9_=:å-]{0,3}") {
        let mut sealed = gcm::seal("secret", [1; 16], [2; 12], &[3; 32]).unwrap().split_off(gcm::TAG.len());
        let at = place.index(sealed.len());
        sealed.replace_range(at..=at, &damage);
        prop_assert!(gcm::open(&sealed, |_| [3; 32]).ok().is_none_or(|text| text == "secret"));
    }

    #[test]
    fn a_cbc_form_of_the_wrong_shape_is_malformed_property(stored in "[0-9a-f]{0,34}:?[0-9a-få:]{0,31}|\\PC{0,20}") {
        prop_assert_eq!(cbc::open(&stored, |_| [3; 32]), Err(Failure::Malformed));
    }
}
