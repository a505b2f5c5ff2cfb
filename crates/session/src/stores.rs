//! Finds the output folder of a source, and refuses that of another repository.
//!
//! Decisions, claims and answers are about one repository. Every command that reads or writes them
//! gets its folder here, so that none can be applied to another.

use std::fs;
use std::path::{Path, PathBuf};

use coderec_report::{Kept, Metadata, Store, StoreError};
use coderec_source::{Mode, Omission, Source};

use crate::{Error, Session, SourceOptions, places};

/// Different repositories may occupy one path over time. At most this many of them get a folder of
/// their own in the data directory.
const MAX_FOLDERS_PER_PATH: usize = 20;

/// Whose output a folder holds, from the point of view of one source.
enum Owner {
    Nobody,
    This,
    /// Another repository, whose root is given.
    Other(String),
}

fn owner(dir: &Path, source: &Source) -> Result<Owner, Error> {
    let owners = coderec_report::owners(dir)?;
    Ok(match owners.iter().find(|owner| !source.is(owner)) {
        Some(other) => Owner::Other(other.root.clone()),
        None if owners.is_empty() => Owner::Nobody,
        None => Owner::This,
    })
}

/// Refuses a folder that holds the output of another repository.
pub(crate) fn require_own(dir: &Path, source: &Source) -> Result<(), Error> {
    match owner(dir, source)? {
        Owner::Other(other) => Err(Error::OtherRepository {
            dir: dir.to_owned(),
            other,
        }),
        _ => Ok(()),
    }
}

/// The folder of a source in the user's data directory.
struct DataFolder {
    /// Where the folder belongs, which depends on the path of the root.
    place: PathBuf,
    /// Where the folder still is, if it was written before the root was renamed.
    before_rename: Option<PathBuf>,
}

impl DataFolder {
    fn of(source: &Source) -> Result<Self, Error> {
        let first = places::data_folder(source.root()).ok_or(Error::NoDataFolder)?;
        let mut free = None;
        for number in 1..=MAX_FOLDERS_PER_PATH {
            let place = if number == 1 {
                first.clone()
            } else {
                format!("{}-{number}", first.display()).into()
            };
            match owner(&place, source)? {
                Owner::This => {
                    return Ok(Self {
                        place,
                        before_rename: None,
                    });
                }
                Owner::Nobody => free = free.or(Some(place)),
                Owner::Other(_) => {}
            }
        }
        let place = free.unwrap_or(first);
        let before_rename = match place.parent() {
            Some(data) if !place.exists() => Self::left_behind(data, source),
            _ => None,
        };
        Ok(Self {
            place,
            before_rename,
        })
    }

    /// The folder in `data` that `source` wrote under another path. A folder whose root is still
    /// there belongs to that checkout, even if it is a clone of the same repository.
    fn left_behind(data: &Path, source: &Source) -> Option<PathBuf> {
        let mut folders: Vec<PathBuf> = fs::read_dir(data)
            .ok()?
            .flatten()
            .map(|entry| entry.path())
            .collect();
        folders.retain(|dir| {
            let owners = coderec_report::owners(dir).unwrap_or_default();
            !owners.is_empty()
                && owners
                    .iter()
                    .all(|owner| owner.has_moved() && source.is(owner))
        });
        folders
            .into_iter()
            .max_by_key(|dir| dir.metadata().and_then(|found| found.modified()).ok())
    }
}

impl Session {
    /// The folder that a command writes to: `out`, or else the default for `source`.
    pub(crate) fn output(&self, source: &Source, out: Option<&Path>) -> Result<Store, Error> {
        let dir = match out {
            Some(dir) => dir.to_owned(),
            None if places::resolved(Path::new(".")).starts_with(source.root()) => {
                self.data_folder(source)?
            }
            None => places::LOCAL_CID.into(),
        };
        let real = places::outside(&dir, source.root())?;
        if !self.adopts {
            require_own(&dir, source)?;
        }
        Ok(Store::at(real))
    }

    /// Returns the data folder of `source`, and moves it into place if the root has been renamed.
    fn data_folder(&self, source: &Source) -> Result<PathBuf, Error> {
        let DataFolder {
            place,
            before_rename,
        } = DataFolder::of(source)?;
        if let Some(old) = before_rename
            && !self.models.is_waiting()
        {
            fs::rename(&old, &place).map_err(|cause| StoreError::Unwritable {
                path: place.clone(),
                cause,
            })?;
            self.listener.warn(&format!(
                "the repository has moved, and its CID with it, from {}",
                old.display()
            ));
        }
        Ok(place)
    }

    /// Tells the user of each edited file that a run has replaced.
    pub(crate) fn warn_of_kept(&self, kept: Vec<Kept>) {
        for kept in kept {
            self.listener.warn(&match kept {
                Kept::Edited { file, copy } => {
                    format!("{} had been edited; that version is now {}", file.display(), copy.display())
                }
                Kept::Unrecorded(folder) => format!(
                    "nothing records whether the earlier pages were edited, so they are kept in {}; delete it if they were not",
                    folder.display()
                ),
            });
        }
    }
}

/// Finds an existing output folder that `is_wanted` accepts. It tries the folder `given`, or else
/// `./CID` and then the data folder, if they belong to `source`.
pub(crate) fn find(
    source: &Source,
    given: Option<&Path>,
    is_wanted: impl Fn(&Store) -> Result<bool, Error>,
) -> Result<Option<Store>, Error> {
    let wanted = |dir: &Path| {
        let store = Store::at(places::resolved(dir));
        Ok::<_, Error>(is_wanted(&store)?.then_some(store))
    };
    if let Some(dir) = given {
        require_own(dir, source)?;
        return wanted(dir);
    }
    let local = Path::new(places::LOCAL_CID);
    if let Owner::This = owner(local, source)?
        && let Some(store) = wanted(local)?
    {
        return Ok(Some(store));
    }
    match DataFolder::of(source) {
        Ok(DataFolder {
            place,
            before_rename,
        }) => wanted(&before_rename.unwrap_or(place)),
        Err(Error::NoDataFolder) => Ok(None),
        Err(error) => Err(error),
    }
}

pub(crate) fn has_cid(store: &Store) -> Result<bool, Error> {
    Ok(store.metadata()?.is_some())
}

/// Explains why [`find`] found no CID.
pub(crate) fn not_found(source: &Source, given: Option<&Path>) -> Error {
    let Some(dir) = given else {
        let data = places::data_folder(source.root()).map(|dir| format!(" or {}", dir.display()));
        let no_cid = Error::NoCid(format!("{}{}", places::LOCAL_CID, data.unwrap_or_default()));
        return require_own(Path::new(places::LOCAL_CID), source)
            .err()
            .unwrap_or(no_cid);
    };
    Error::NoCid(dir.display().to_string())
}

/// Binds the source for a command on a CID: `root` if given, or else the current directory. If that
/// is not in a repository, the root that the CID records is used.
pub(crate) fn bind(root: Option<&Path>, cid: Option<&Path>) -> Result<Source, Error> {
    let here = places::resolved(Path::new("."));
    let root = match root {
        Some(root) => root.to_owned(),
        None if Source::is_in_repository(&here) => here,
        None => {
            let owners = coderec_report::owners(cid.unwrap_or(Path::new(places::LOCAL_CID)))?;
            owners
                .first()
                .map(|owner| PathBuf::from(&owner.root))
                .filter(|root| root.is_dir())
                .unwrap_or(here)
        }
    };
    Ok(Source::bind(&root, SourceOptions::default())?)
}

/// An existing CID and its source, bound with the options that the CID was written with.
pub(crate) struct Opened {
    pub store: Store,
    pub metadata: Metadata,
    pub source: Source,
}

pub(crate) fn open(root: Option<&Path>, cid: Option<&Path>) -> Result<Opened, Error> {
    let source = bind(root, cid)?;
    let store = find(&source, cid, has_cid)?.ok_or_else(|| not_found(&source, cid))?;
    let metadata = store.metadata()?.ok_or_else(|| not_found(&source, cid))?;
    let settings = &metadata.settings;
    // Before its first commit a repository is a snapshot too, but only git can say which files it
    // tracks.
    let is_walked = metadata.state.sot_mode == Mode::Snapshot && !settings.tracked_only;
    let source = source.with_options(SourceOptions {
        mode: is_walked.then_some(Mode::Snapshot),
        follow_symlinks: settings.follow_symlinks,
        accept_ignore: settings.accept_ignore,
        tracked_only: settings.tracked_only,
        snapshot_reason: metadata.snapshot_reason.clone(),
        // A checkout that has become sparse since has not lost the files that the CID covers.
        fills_sparse: metadata
            .left_out
            .iter()
            .all(|left| left.reason != Omission::Sparse),
    });
    Ok(Opened {
        store,
        metadata,
        source,
    })
}
