//! What the analysis leaves out: witnesses that depend on no pack, compared with what was found.

mod model;

use coderec_packs::{Protocol, Surface};
use coderec_source::prose::count;

pub use self::model::{AcceptedGap, Coverage, CoverageGap, CoverageStatus, WitnessKind};
use crate::Facts;

impl Coverage {
    pub(crate) fn of(facts: Facts) -> Self {
        let routes = &facts.wiring.routes;
        let Some(first) = routes.unknown.first() else {
            return Self::default();
        };
        let gap = CoverageGap {
            surface: Surface::Endpoints,
            protocol: Some(Protocol::Http),
            kind: WitnessKind::ComputedPath,
            reason: format!(
                "Not explained: the full path of {}, such as `{}`.",
                count(routes.unknown.len(), "route"),
                first.declared
            ),
            found: routes.known.len(),
            expected: routes.known.len() + routes.unknown.len(),
            anchors: vec![first.declared.clone()],
            framework: None,
            pack: Some(first.framework.clone()),
        };
        Self {
            status: CoverageStatus::Partial,
            gaps: vec![gap],
            witnesses: routes.unknown.len(),
            ..Self::default()
        }
    }
}
