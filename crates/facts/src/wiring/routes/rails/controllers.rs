//! The controllers and templates that Rails finds by their names.

use coderec_semantic::value::Site;
use coderec_semantic::{FileId, Project, Symbol};
use coderec_source::path;
use coderec_syntax::{DeclKind, pascal_case};

use super::Draw;
use super::scope::{Scope, join};
use crate::wiring::routes::builder::RouteBuilder;
use crate::wiring::routes::tree::Handler;

/// The controller with the path `name` in the application at `root`.
fn controller_class(project: &Project, root: &str, name: &str) -> Option<Symbol> {
    let file_name = format!("/controllers/{name}_controller.rb");
    // An engine or a pack of the application may have it.
    let elsewhere = || {
        let mut files = project.files();
        let (id, _) =
            files.find(|(_, file)| file.is_product() && file.path.ends_with(&file_name))?;
        Some(id)
    };
    let file = project
        .id_in(root, &format!("app{file_name}"))
        .or_else(elsewhere)?;
    let declared = project[file].summary()?.declared();
    let controllers = declared
        .filter(|(_, decl)| decl.kind == DeclKind::Class && decl.name.ends_with("Controller"));
    controllers.last().map(|(decl, _)| Symbol { file, decl })
}

/// The templates for `action` in the folder of the controller that `file` declares.
fn own_templates(project: &Project, file: FileId, action: &str) -> Option<Vec<FileId>> {
    let controller = project[file].path.strip_suffix("_controller.rb")?;
    let (root, name) = controller.split_once("app/controllers/")?;
    let dir = format!("{root}app/views/{name}");
    let templates = project.files_under(&dir).filter(|(_, file)| {
        path::parent(&file.path) == dir && path::name(&file.path).split('.').next() == Some(action)
    });
    let templates: Vec<FileId> = templates.map(|(id, _)| id).collect();
    (!templates.is_empty()).then_some(templates)
}

impl<'g> Draw<'_, '_, 'g> {
    /// The `action` of `controller`, or else of the controller of the scope.
    pub(super) fn handler(
        &self,
        scope: &Scope<'g>,
        controller: Option<&str>,
        action: &str,
        site: Site<'g>,
    ) -> Handler<'g> {
        let controller = controller
            .or(scope.controller.as_deref())
            .unwrap_or_default();
        // With no controller, the module is one.
        let name = match controller.strip_prefix('/') {
            Some(absolute) => absolute.to_owned(),
            None => join(&scope.module, controller),
        };
        if name.is_empty() {
            return Handler::Unknown;
        }
        let root = scope
            .kind
            .framework
            .root_of(&site.unit.path)
            .unwrap_or_default();
        if let Some(class) = controller_class(self.builder.world.project, root, &name) {
            return Handler::Class(class, Some(action.to_owned()));
        }
        let mut of_libraries = scope.kind.router.library_controllers.iter();
        if of_libraries.any(|start| name.starts_with(start)) || self.is_in_dependency(&name) {
            return Handler::Library(format!("{name}#{action}"));
        }
        let modules: Vec<String> = name.split('/').map(pascal_case).collect();
        Handler::Missing(format!("{}Controller.{action}", modules.join("::")))
    }

    /// Whether the first module of a controller has the name of a gem that is required.
    fn is_in_dependency(&self, controller: &str) -> bool {
        let Some((module, _)) = controller.split_once('/') else {
            return false;
        };
        let mut required = self.builder.world.graph.packages.dependencies.iter();
        required.any(|gem| gem.name.replace('-', "_") == module)
    }
}

impl RouteBuilder<'_, '_> {
    /// The templates that Rails renders for an action unasked, those of its superclasses too.
    pub(in crate::wiring::routes) fn implicit_templates(
        &mut self,
        class: Symbol,
        action: &str,
    ) -> Vec<FileId> {
        let project = self.world.project;
        let mut lineage = self.own_lineage(class).into_iter();
        lineage
            .find_map(|own| own_templates(project, own.file, action))
            .unwrap_or_default()
    }
}
