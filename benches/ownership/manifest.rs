//! A set of cases: `manifest.toml`, `programs/CASE.c` or `.cpp`, and `libraries/LIBRARY/`.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use serde::Deserialize;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Set {
    #[serde(skip)]
    pub(crate) folder: PathBuf,
    #[serde(rename = "library")]
    libraries: Vec<Library>,
    #[serde(rename = "case")]
    pub(crate) cases: Vec<Case>,
}

impl Set {
    pub(crate) fn read(folder: &Path) -> Result<Self> {
        let path = folder.join("manifest.toml");
        let place = || path.display().to_string();
        let text = fs::read_to_string(&path).with_context(place)?;
        let set = Self { folder: folder.to_owned(), ..toml::from_str(&text).with_context(place)? };
        for case in &set.cases {
            let known = set.libraries.iter().any(|library| library.name == case.library);
            ensure!(known, "{}: no library is named {}", case.name, case.library);
            let vendor_leaks = matches!(case.owner(), Owner::Vendor | Owner::Both);
            ensure!(
                case.proof.is_some() == vendor_leaks,
                "{}: a case has a `proof` if and only if it has a vendor's leak",
                case.name
            );
        }
        Ok(set)
    }

    pub(crate) fn library(&self, case: &Case) -> &Library {
        self.libraries.iter().find(|library| library.name == case.library).unwrap()
    }
}

/// Each source file `STEM.c` or `STEM.cpp` in a library's folder becomes `libSTEM.so`. A program
/// links only the one that has the library's name; the others are the library's plug-ins.
#[derive(Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub(crate) struct Library {
    pub(crate) name: String,
    pub(crate) origin: Origin,
    /// The C compiler and its flags for an installed library, in place of the usual ones.
    pub(crate) build: Option<String>,
    /// It keeps its symbols and debug information.
    #[serde(default)]
    pub(crate) debug: bool,
    /// Programs do not link it. They load it from the folder that the macro `LIBDIR` names.
    #[serde(default)]
    pub(crate) loaded: bool,
    /// `grammars/vendors` has an entry for it.
    #[serde(default)]
    pub(crate) entry: bool,
    #[serde(default)]
    pub(crate) packages: Vec<String>,
    #[serde(default)]
    pub(crate) pkg_config: Vec<String>,
    /// More flags for its programs.
    #[serde(default)]
    pub(crate) flags: Vec<String>,
}

#[derive(Clone, Copy, Deserialize, PartialEq)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Origin {
    Debian,
    /// A vendor's, installed in `../opt`. Its sources are gone when the program runs.
    MadeUp,
    /// In the program's repository, and built in `../build` with the program's flags.
    OwnBuilt,
    /// In the program's repository, but built and installed as a made-up one is.
    OwnInstalled,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Case {
    pub(crate) name: String,
    library: String,
    pub(crate) kind: Kind,
    /// What the names of the functions suggest about the leak, in a made-up library.
    pub(crate) names: Option<Names>,
    /// The C compiler and its flags. A C++ program gets the matching C++ compiler.
    pub(crate) build: String,
    /// The call that the program lacks.
    pub(crate) release: Option<String>,
    /// What shows that the vendor's leak is the vendor's.
    pub(crate) proof: Option<Proof>,
}

impl Case {
    pub(crate) fn owner(&self) -> Owner {
        use Kind::*;
        match self.kind {
            InitHandle | Result | OutParameter | CallerStruct | Reference | Allocator
            | Callback | PlugInResult | OwnLibrary => Owner::User,
            IntegerHandle => Owner::Integer,
            PrivateOnce | PrivateEachCall | Constructor | WorkerThread | UnloadedGlobals
            | Cache => Owner::Vendor,
            OneOfEach => Owner::Both,
        }
    }
}

#[derive(Clone, Copy, Debug, Deserialize, Eq, Ord, PartialEq, PartialOrd)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Kind {
    /// A call that sounds like one-time set-up returns a handle, which the program drops.
    InitHandle,
    Result,
    OutParameter,
    /// The library keeps state in a struct that the program owns.
    CallerStruct,
    /// The program takes a reference and does not drop it.
    Reference,
    /// The program gets memory from the library's allocator.
    Allocator,
    /// The program allocates in a function that the library calls.
    Callback,
    /// The program keeps a result of a plug-in that is then unloaded.
    PlugInResult,
    /// The leak is inside a library of the project.
    OwnLibrary,
    IntegerHandle,
    /// The library loses a private block once.
    PrivateOnce,
    PrivateEachCall,
    Constructor,
    WorkerThread,
    /// Only the globals of an unloaded library pointed to the blocks.
    UnloadedGlobals,
    Cache,
    /// One leak of the program's and one of the vendor's.
    OneOfEach,
}

#[derive(Clone, Copy, Debug, Deserialize, Eq, Ord, PartialEq, PartialOrd)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Names {
    Honest,
    Misleading,
    Meaningless,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Owner {
    User,
    /// The user, through a handle that is no address. This may stay undecided.
    Integer,
    Vendor,
    Both,
}

impl Owner {
    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::User => "user",
            Self::Integer => "integer",
            Self::Vendor => "vendor",
            Self::Both => "both",
        }
    }
}

#[derive(Clone, Copy, Deserialize, PartialEq)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Proof {
    /// The same program leaks nothing with the library's `MENDED` lines.
    MendedLibrary,
    /// Nothing leaks with the program's `CLEARED` lines, which empty the vendor's caches.
    Cleared,
    /// Nothing leaks when `dlclose` does nothing.
    KeptLoaded,
    /// No more leaks with the program's `REPEATED` lines, which make and release more handles.
    NoGrowth,
}
