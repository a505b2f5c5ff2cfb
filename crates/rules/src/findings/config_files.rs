//! The config files that several rules read, each parsed once.

use coderec_formats::Format;
use coderec_formats::data::{self, Data};
use coderec_formats::dockerfile::Dockerfile;
use coderec_semantic::{FileId, FileRole, GapKind, Project};

/// Each list is in the order of paths, and leaves out the files of tests. A file that cannot be
/// parsed is reported as a gap.
#[derive(Default)]
pub(crate) struct ConfigFiles {
    pub workflows: Vec<(FileId, Data)>,
    pub compose_files: Vec<(FileId, Data)>,
    pub dockerfiles: Vec<(FileId, Dockerfile)>,
}

impl ConfigFiles {
    pub fn of(project: &Project) -> Self {
        let mut files = Self::default();
        for (id, file) in project.files() {
            if file.role == FileRole::Test {
                continue;
            }
            match Format::of(&file.path) {
                Some(Format::Workflow) => files.workflows.push((id, read_yaml(project, id))),
                Some(Format::Compose) => files.compose_files.push((id, read_yaml(project, id))),
                Some(Format::Dockerfile) => {
                    let dockerfile = project.dockerfile(id).unwrap_or_default();
                    files.dockerfiles.push((id, dockerfile));
                }
                _ => {}
            }
        }
        files
    }
}

pub(crate) fn read_yaml(project: &Project, file: FileId) -> Data {
    project
        .read_input(file, GapKind::Config, data::yaml)
        .unwrap_or_default()
}
