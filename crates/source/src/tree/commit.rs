//! The files of one commit, read from git's object store.

use std::io;

use super::exclude::IGNORE_FILE;
use super::objects::{LINK, Objects};
use super::{Listing, Omission, Tree};
use crate::git::{self, Git};
use crate::{Error, path, text};

pub(crate) struct CommitTree {
    listing: Listing,
    objects: Objects,
}

impl CommitTree {
    pub fn open(git: &Git, commit: &str, accept_ignore: bool) -> Result<Self, Error> {
        let listing = Listing {
            is_partial: !git.prefix().is_empty(),
            ..Listing::default()
        };
        let mut tree = Self {
            listing,
            objects: Objects::default(),
        };
        tree.add(git, commit, "")?;
        let patterns = tree.objects.read(IGNORE_FILE).ok().and_then(text::decode);
        tree.listing.exclude(patterns.as_deref(), accept_ignore)?;
        Ok(tree)
    }

    /// Treats the files for which `is_hidden` holds as a sparse checkout would: they exist, but are
    /// not read.
    pub fn hide(&mut self, is_hidden: impl Fn(&str) -> bool) {
        let listing = &mut self.listing;
        listing
            .hidden
            .extend(listing.files.extract_if(.., |file| is_hidden(file)));
        listing.is_partial |= listing
            .hidden
            .iter()
            .any(|file| !crate::path::is_media(file));
        listing.sort();
    }

    fn add(&mut self, git: &Git, commit: &str, under: &str) -> Result<(), Error> {
        let store = self.objects.add_store(git);
        // The commit exists, so listing its files can fail only in a clone that filters out trees.
        let listed =
            git.run(&["ls-tree", "-r", "-z", commit])
                .map_err(|_| Error::MissingObjects {
                    commit: commit.to_owned(),
                    files: "the folders".to_owned(),
                })?;
        for (words, name) in git::fields(&listed).filter_map(git::entry) {
            let (Some(file), &[mode, _, object]) =
                (self.listing.checked_name(under, name), &words[..])
            else {
                continue;
            };
            if mode == git::GITLINK {
                let submodule = git.submodule(&String::from_utf8_lossy(name));
                match submodule.filter(|submodule| submodule.commit(object).is_some()) {
                    Some(submodule) => self.add(&submodule, object, &file)?,
                    None => self.listing.omit(file, Omission::AbsentSubmodule),
                }
                continue;
            }
            self.objects.insert(file.clone(), store, object);
            if mode == LINK {
                self.add_link(file)
            } else {
                self.listing.files.push(file)
            }
        }
        Ok(())
    }

    fn add_link(&mut self, link: String) {
        let text = self
            .objects
            .read(&link)
            .ok()
            .and_then(|bytes| String::from_utf8(bytes).ok());
        let target = text.and_then(|text| path::join(path::parent(&link), &text));
        match target {
            Some(target) => {
                self.listing.omit(link.as_str(), Omission::Symlink);
                self.listing.links.insert(link, target);
            }
            None => self.listing.omit(link, Omission::SymlinkOutside),
        }
    }
}

impl Tree for CommitTree {
    fn listing(&self) -> &Listing {
        &self.listing
    }

    fn read(&self, path: &str) -> io::Result<Vec<u8>> {
        if self.listing.has_file(path) {
            self.objects.read(path)
        } else {
            Err(io::ErrorKind::NotFound.into())
        }
    }

    fn missing(&self) -> Vec<String> {
        self.objects.missing()
    }
}
