//! Cuts the code into the pieces that a model finder reads, and picks the layers for each.

use std::collections::BTreeSet;

use coderec_assist::models::Passage;
use coderec_formats::sql;
use coderec_packs::{KnownKind, MarkKind, Protocol};
use coderec_semantic::FileId;
use coderec_source::path;
use coderec_syntax::{Kind, Node};

use crate::code::{Code, Repo};
use crate::hunt::comments::addresses_a_model;
use crate::hunt::{Layer, Request, passages};

/// About 3,000 tokens, which the smallest useful models can take with their instructions and their
/// reply.
const CHUNK_BYTES: usize = 12_000;
/// From this size on, a blank line ends a chunk, so that few declarations are cut in two.
const NEARLY_FULL_BYTES: usize = CHUNK_BYTES * 3 / 4;
/// A passage shows so much of a line, after its number.
const SHOWN_LINE_BYTES: usize = 400;
const LINE_NUMBER_BYTES: usize = 6;
/// A passage of no more than this has no code in it.
const EMPTY_PASSAGE_BYTES: usize = 20;

/// Code that goes into one task.
#[derive(Default)]
pub(crate) struct Chunk {
    /// There is at least one.
    pub passages: Vec<Passage>,
    pub layers: BTreeSet<Layer>,
}

impl Chunk {
    pub fn bytes(&self) -> usize {
        self.passages.iter().map(Passage::bytes).sum()
    }

    fn can_take(&self, passage: &Passage) -> bool {
        let is_same_folder = path::parent(self.passages[0].file()) == path::parent(passage.file());
        is_same_folder && self.bytes() + passage.bytes() <= CHUNK_BYTES
    }
}

/// A large file is cut between its declarations. The small files of a folder share a chunk.
pub(crate) fn chunks(repo: &Repo, request: &Request) -> Vec<Chunk> {
    let mut chunks: Vec<Chunk> = Vec::new();
    for &file in &request.files {
        if !request.is_read_by_models(&repo.project[file]) {
            continue;
        }
        let layers = if request.layers.is_empty() {
            layers_of(repo, file)
        } else {
            request.layers.clone()
        };
        for passage in passages_of(repo, file) {
            let mut chunk = chunks
                .pop_if(|last| last.can_take(&passage))
                .unwrap_or_default();
            chunk.passages.push(passage);
            chunk.layers.extend(&layers);
            chunks.push(chunk);
        }
    }
    chunks
}

/// Each passage starts on the line on which the one before it ends.
fn passages_of(repo: &Repo, file: FileId) -> Vec<Passage> {
    let path = &repo.project[file].path;
    let text = passages::text(repo, file, addresses_a_model);
    let mut passages = Vec::new();
    let mut first_line = 1;
    let mut bytes = 0;
    for (number, line) in (1..).zip(text.lines()) {
        bytes += line.len().min(SHOWN_LINE_BYTES) + LINE_NUMBER_BYTES;
        if bytes > CHUNK_BYTES || bytes > NEARLY_FULL_BYTES && line.trim().is_empty() {
            passages.push(Passage::of(path, &text, first_line, number));
            first_line = number;
            bytes = 0;
        }
    }
    passages.push(Passage::of(path, &text, first_line, u32::MAX - 1));
    passages.retain(|passage| passage.bytes() > EMPTY_PASSAGE_BYTES);
    passages
}

/// The layers that the code of `file` calls for.
fn layers_of(repo: &Repo, file: FileId) -> Vec<Layer> {
    let mut layers = vec![Layer::Bugs, Layer::Perf];
    let Some(code) = repo.unit(file).and_then(|unit| Code::of(repo, unit)) else {
        return layers;
    };
    if handles_data(&code) {
        layers.push(Layer::Data);
    }
    if handles_requests(&code) {
        layers.push(Layer::Security);
    }
    if matches!(
        path::extension(&code.unit.path),
        "tsx" | "jsx" | "vue" | "svelte"
    ) || code.imports("react")
    {
        layers.push(Layer::Frontend);
    }
    layers
}

/// Whether a file queries a database, declares a model, or imports a library for data.
fn handles_data(code: &Code) -> bool {
    let mut marks = code.repo.facts.wiring.marks.iter();
    let is_about_data = |node: Node| match node.kind() {
        Kind::Str | Kind::Text => node.string().is_some_and(|text| sql::is_query(&text)),
        Kind::Class => code
            .symbol(node)
            .is_some_and(|class| code.members(class).is_model),
        Kind::Call => code.is_spelled_as(KnownKind::DatabaseRead, node),
        _ => false,
    };
    marks.any(|mark| {
        mark.file == code.unit.id
            && matches!(
                mark.kind,
                MarkKind::Read | MarkKind::Write | MarkKind::Transaction
            )
    }) || code.imports_known(KnownKind::DataLibrary)
        || code.root.walk().any(is_about_data)
}

/// Whether a file has the handler or a guard of an endpoint.
fn handles_requests(code: &Code) -> bool {
    let routes = &code.repo.facts.wiring.routes;
    let path = &code.unit.path;
    let mut served = routes
        .own()
        .filter(|route| route.protocol != Protocol::Page);
    served.any(|route| {
        route.handler.file == *path || route.guards.iter().any(|guard| guard.anchor.file == *path)
    })
}
