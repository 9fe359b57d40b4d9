//! The names of the five policies, and the names that people try instead.

use syn::LitStr;

use crate::errors::{closest, refuse};

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Policy {
    Assign,
    #[default]
    RetainNonatomic,
    CopyNonatomic,
    Retain,
    Copy,
}

const ALL: [Policy; 5] =
    [Policy::Assign, Policy::RetainNonatomic, Policy::CopyNonatomic, Policy::Retain, Policy::Copy];

const SYNONYMS: [(&str, Policy); 11] = [
    ("weak", Policy::Assign),
    ("unowned", Policy::Assign),
    ("unsafe_unretained", Policy::Assign),
    ("strong", Policy::RetainNonatomic),
    ("nonatomic", Policy::RetainNonatomic),
    ("nonatomic_strong", Policy::RetainNonatomic),
    ("nonatomic_retain", Policy::RetainNonatomic),
    ("nonatomic_copy", Policy::CopyNonatomic),
    ("atomic", Policy::Retain),
    ("retain_atomic", Policy::Retain),
    ("copy_atomic", Policy::Copy),
];

impl Policy {
    pub const CHOICES: &str =
        r#""assign", "retain_nonatomic", "copy_nonatomic", "retain" and "copy""#;

    /// Refuses all but the five names, even if [`Self::guess`] knows what is meant.
    pub fn check_spelling(literal: &LitStr) -> syn::Result<()> {
        let word = literal.value();
        let remedy = match Self::guess(&word) {
            Some(policy) if policy.name() == word => return Ok(()),
            Some(policy) => format!("use {:?}", policy.name()),
            None => format!("the policies are {}", Self::CHOICES),
        };
        refuse(literal, format!("unknown policy {word:?}; {remedy}"))
    }

    /// The policy that a word likely means: a misspelling, a synonym or Objective-C's constant.
    pub fn guess(word: &str) -> Option<Self> {
        let word = word.to_lowercase();
        let word = match word.rsplit_once("objc_association") {
            Some((_, after_prefix)) => after_prefix,
            None => &word,
        };
        let names = ALL.map(|policy| (policy.name(), policy));
        closest(word, names.into_iter().chain(SYNONYMS))
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Assign => "assign",
            Self::RetainNonatomic => "retain_nonatomic",
            Self::CopyNonatomic => "copy_nonatomic",
            Self::Retain => "retain",
            Self::Copy => "copy",
        }
    }

    pub fn copies(self) -> bool {
        matches!(self, Self::CopyNonatomic | Self::Copy)
    }
}
