//! Which of a log's modules and files the machine shows to be the project's, and which not.

use std::collections::BTreeSet;

use foldhash::HashMap;

use crate::evidence::{Evidence, Origin};
use crate::model::Symbol;
use crate::names::{below, is_absolute, is_library, normal_path, qualified_name};

/// For each normal path of which the machine knows, whether it is the project's.
pub(super) type Origins = HashMap<String, bool>;

pub(super) fn of(frames: &[&Symbol], evidence: &dyn Evidence) -> Origins {
    let mut modules = HashMap::default();
    modules.extend(frames.iter().filter_map(|&frame| Some((frame.module.as_deref()?, frame))));
    let programs = Vec::from_iter(modules.iter().filter(|(path, _)| !is_library(path)));
    // A build by hand leaves no marker, but keeps what it makes together.
    let builds =
        Vec::from_iter(programs.iter().map(|(path, _)| folder(&normal_path(path)).to_owned()));
    let is_built = |path: &str| builds.iter().any(|build| below(build, path).is_some());

    // sanlog may have been started in the repository of another project.
    let paths = || {
        frames
            .iter()
            .filter_map(|it| Some((it.function.as_deref(), normal_path(it.file.as_deref()?))))
    };
    let is_elsewhere = |path: &str| is_absolute(path) && evidence.lies_outside(path);
    let is_stranger = || {
        paths().any(|(name, path)| name == Some("main") && is_elsewhere(&path))
            && !paths().any(|(_, path)| evidence.tracks(&path))
    };

    let mut origins = Origins::default();
    for (module, frame) in modules.iter().filter(|(path, _)| is_library(path)) {
        let (path, Some(binary)) = (normal_path(module), evidence.binary(frame)) else { continue };
        let is_guess = binary.origin == Some(Origin::Elsewhere)
            && (is_built(&path) || is_stranger())
            && !evidence.tracks(&path);
        origins.extend(binary.origin.filter(|_| !is_guess).map(|it| (path, it == Origin::Project)));
    }

    // A frame with a source line names no module. Its function shows that it is in a library.
    let files = frames.iter().filter_map(|&frame| Some((frame.file.as_deref()?, frame)));
    let files = Vec::from_iter(files.filter(|(file, _)| is_absolute(file)));
    let programs = Vec::from_iter(programs.iter().filter_map(|(_, frame)| evidence.binary(frame)));
    let is_called = |frame: &Symbol| {
        let name = || frame.function.as_deref().map(qualified_name).unwrap_or_default();
        let module = frame.module.as_deref().map(normal_path);
        module.is_some_and(|it| origins.get(&it) == Some(&false))
            || programs.iter().any(|program| program.surface().imports.contains(&name()))
    };
    let called = files.iter().filter(|(_, frame)| is_called(frame));
    let folders: BTreeSet<_> = called.map(|(file, _)| folder(file)).collect();
    let files: BTreeSet<_> = files.iter().map(|&(file, _)| file).collect();
    if !folders.is_empty() && files.iter().any(|file| evidence.tracks(&normal_path(file))) {
        let theirs =
            files.iter().filter(|file| folders.contains(folder(file))).map(|it| normal_path(it));
        let theirs = theirs.filter(|file| !is_built(file) && evidence.lies_outside(file));
        origins.extend(theirs.map(|file| (file, false)));
    }
    origins
}

fn folder(path: &str) -> &str {
    path.rsplit_once('/').map_or("", |(folder, _)| folder)
}
