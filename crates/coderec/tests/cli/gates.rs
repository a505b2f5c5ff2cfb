//! Each kind of claim is made false, in the CID or in the source, and the right gate has to say so.

use std::fs;

use crate::json::{list, text};
use crate::repo::{Repo, SHOP, SITE, edit};

/// A status and its exit code.
type Outcome = (&'static str, i32);

const INVALID: Outcome = ("INVALID", 1);
const DEGRADED: Outcome = ("DEGRADED", 0);
const STALE: Outcome = ("STALE", 4);
const CARD: &str = "modules/orders.md";

/// A page, a true claim on it, a false one, the gate that must fail, and the status.
type Lie = (&'static str, &'static str, &'static str, u64, Outcome);

const LIES: &[Lie] = &[
    (
        CARD,
        "| `orders/checkout.ts` | 15",
        "| `orders/gone.ts` | 15",
        1,
        INVALID,
    ),
    (
        CARD,
        "| `orders/checkout.ts` | 15",
        "| `../out/cid.json` | 15",
        1,
        INVALID,
    ),
    (
        CARD,
        "| `orders/checkout.ts` | 15",
        "| `orders/checkout.ts` | 16",
        1,
        INVALID,
    ),
    (CARD, "| `main.ts:L1` |", "| `main.ts:L99` |", 1, INVALID),
    (
        CARD,
        "| `main.ts:L1` | `orders/checkout.ts`",
        "| `main.ts:L1` | `billing/charge.ts`",
        1,
        INVALID,
    ),
    (
        CARD,
        "called by `main.ts:L3`",
        "called by `billing/charge.ts:L3`",
        1,
        INVALID,
    ),
    (
        CARD,
        "used by `billing/charge.ts:L3`",
        "used by `main.ts:L3`",
        1,
        INVALID,
    ),
    (
        "modules/billing.md",
        "`checkout` at `orders/checkout.ts:L13`",
        "`checkout` at `orders/checkout.ts:L14`",
        1,
        INVALID,
    ),
    ("system_map.md", "`2.4.1`", "`2.4.2`", 2, DEGRADED),
    ("README.md", "2.4.1", "2.5.0", 2, DEGRADED),
    ("cid.json", "\"2.4.1\"", "\"2.4.2\"", 2, DEGRADED),
    (
        CARD,
        "(order: Order): void",
        "(order: Order): number",
        3,
        INVALID,
    ),
    (CARD, "ed3e3e7b3fb15ceb", "0000000000000000", 3, INVALID),
    (CARD, "**`checkout`**", "**`refund`**", 3, INVALID),
    (
        "decision_register.md",
        "cannot be taken back",
        "is slow",
        3,
        INVALID,
    ),
    (
        "triage.md",
        "# Triage",
        concat!("# Triage\n\nghp_", "Zx9Qm2Lk8Vb4Nc7Rt1Yw5Hs3Df6Gj0PaEuIo"),
        3,
        INVALID,
    ),
    (CARD, "  cents: number;", "  cents: string;", 4, DEGRADED),
    (
        CARD,
        "mod_1c168adb00d208e4",
        "mod_0000000000000000",
        7,
        INVALID,
    ),
    (
        "system_map.md",
        "mod_1c168adb00d208e4",
        "mod_0000000000000000",
        7,
        INVALID,
    ),
    (
        "cid.json",
        "\"modules/orders.md\"",
        "\"modules/billing.md\"",
        7,
        INVALID,
    ),
    (CARD, "(billing.md)", "(invoices.md)", 7, INVALID),
];

const LAYOUT: &str = "modules/app.md";
const ROUTE: &str = "modules/app-api-bikes.md";

const SITE_LIES: &[Lie] = &[
    (LAYOUT, "`#123`", "`#1234`", 5, DEGRADED),
    (LAYOUT, "`#123`", "`#12`", 5, DEGRADED),
    (LAYOUT, "lang=\"en\"", "lang=\"fr\"", 6, INVALID),
    (LAYOUT, "    <Banner>\n", "", 6, INVALID),
    (
        LAYOUT,
        "| `Root` | branch | `banner` | `app/layout.tsx:L7` |\n",
        "",
        6,
        INVALID,
    ),
    (ROUTE, "status: 401 });", "status: 403 });", 6, INVALID),
    (ROUTE, "## Behaviour contracts", "## Notes", 6, INVALID),
    (
        "modules/auth.md",
        "`return eval(\"null\");`",
        "`return eval(input);`",
        3,
        INVALID,
    ),
    (
        "system_map.md",
        "| POST | `/api/bikes`",
        "| PUT | `/api/bikes`",
        1,
        INVALID,
    ),
    (
        "system_map.md",
        "| `DEPOT` | `north`",
        "| `DEPOT` | `south`",
        1,
        INVALID,
    ),
    ("cid.json", "\"/api/bikes\"", "\"/api/cars\"", 1, INVALID),
];

#[test]
fn a_false_claim_fails_its_gate() {
    tell(&Repo::documented(), LIES);
    tell(&Repo::with_cid(SITE), SITE_LIES);
}

fn tell(repo: &Repo, lies: &[Lie]) {
    for (page, truth, lie, gate, expected) in lies {
        let before = edit(&repo.out.join(page), truth, lie);
        let (status, code, failed) = repo.verify().verdict();
        assert_eq!((status.as_str(), code), *expected, "{lie}");
        assert!(failed.contains(gate), "{lie} failed {failed:?}");
        fs::write(repo.out.join(page), before).unwrap();
    }
    assert_eq!(repo.verify().verdict(), ("VALID".into(), 0, vec![]));
}

#[test]
fn a_missing_or_invented_card_fails_the_cross_references() {
    let repo = Repo::documented();
    fs::copy(repo.out.join(CARD), repo.out.join("modules/invented.md")).unwrap();
    assert!(repo.verify().verdict().2.contains(&7));
    fs::remove_file(repo.out.join("modules/invented.md")).unwrap();
    fs::remove_file(repo.out.join(CARD)).unwrap();
    assert_eq!(repo.verify().verdict(), ("INVALID".into(), 1, vec![7]));
}

#[test]
fn a_changed_source_fails_the_gate_of_what_changed() {
    let repo = Repo::documented();
    for (file, old, new, gates, expected) in [
        (
            "orders/checkout.ts",
            "import { send }",
            "\n\nimport { send }",
            &[][..],
            STALE,
        ),
        (
            "orders/checkout.ts",
            "Order): void",
            "Order): number",
            &[3],
            INVALID,
        ),
        (
            "orders/checkout.ts",
            "cents: number",
            "cents: bigint",
            &[4],
            STALE,
        ),
        ("package-lock.json", "2.4.1", "2.9.9", &[2], STALE),
        ("main.ts", "./orders/checkout", "checkout", &[1], INVALID),
        ("orders/checkout.ts", "charge(order.cents);", "", &[], STALE),
    ] {
        let before = edit(&repo.root.join(file), old, new);
        let (status, code, failed) = repo.verify().verdict();
        assert_eq!(
            ((status.as_str(), code), &failed[..]),
            (expected, gates),
            "{new}"
        );
        repo.write(file, before);
    }
    fs::remove_file(repo.root.join("billing/charge.ts")).unwrap();
    let (status, _, failed) = repo.verify().verdict();
    assert!(
        status == "INVALID" && failed.contains(&1),
        "{status} {failed:?}"
    );
}

#[test]
fn a_changed_style_attribute_guard_or_route_fails_its_gate() {
    let repo = Repo::with_cid(SITE);
    let route = "app/api/bikes/route.ts";
    for (file, old, new, gates, expected) in [
        ("app/theme.css", "#123", "#456", &[5][..], STALE),
        ("app/theme.css", ":root", "\n:root", &[], STALE),
        (
            "app/layout.tsx",
            "lang=\"en\"",
            "lang=\"en\" dir=\"rtl\"",
            &[6],
            INVALID,
        ),
        (
            "app/layout.tsx",
            "banner &&",
            "banner && open &&",
            &[6],
            INVALID,
        ),
        (route, "!user()", "user()", &[6], INVALID),
        (
            route,
            "  if (!user())",
            "  user(); // if (!user())",
            &[6],
            INVALID,
        ),
        (
            route,
            "  return Response",
            "  if (full) throw new Error();\n  return Response",
            &[],
            STALE,
        ),
        (route, "env.DEPOT", "env.YARD", &[1], INVALID),
    ] {
        let before = edit(&repo.root.join(file), old, new);
        let (status, code, failed) = repo.verify().verdict();
        assert_eq!(
            ((status.as_str(), code), &failed[..]),
            (expected, gates),
            "{new}"
        );
        repo.write(file, before);
    }
}

#[test]
fn staleness_is_judged_by_content() {
    let repo = Repo::documented();
    repo.write("notes.txt", "Still nothing.");
    repo.commit("Edit the notes");
    assert_eq!(repo.verify().verdict(), ("VALID".into(), 0, vec![]));

    edit(
        &repo.root.join("billing/charge.ts"),
        "${cents} ",
        "${cents}",
    );
    repo.commit("Drop a blank");
    let reply = repo.verify().json();
    let verification = &reply["verification"];
    assert_eq!(
        ["status", "gate_status", "stale_reason"].map(|key| text(&verification[key])),
        ["STALE", "VALID", "HEAD_MOVED"]
    );
    assert!(list(&verification["stale_documents"]).contains(&"modules/billing.md".into()));
    assert!(!list(&verification["stale_documents"]).contains(&"modules/root.md".into()));

    assert!(
        repo.page("verification_status.md")
            .contains("CID STATUS: VALID")
    );
    assert_eq!(
        repo.run(&[
            "verify", "--sot", "src", "--cid", "out", "--write", "--quiet"
        ])
        .stdout,
        "RESULT=STALE\n"
    );
    assert!(
        repo.page("verification_status.md")
            .contains("CID STATUS: STALE | GATE_STATUS: VALID | STALENESS: HEAD_MOVED")
    );
    assert_eq!(repo.cid()["verification"]["status"], "STALE");
}

#[test]
fn unresolved_imports_degrade_and_then_invalidate() {
    for (lost, expected) in [(1, "DEGRADED"), (2, "INVALID")] {
        let imports: String = (0..lost).map(|n| format!("import './gone{n}'\n")).collect();
        let repo = Repo::folder(&format!("{SHOP}-- more.ts --\n{imports}"));
        assert_eq!(repo.full(&[]).verdict().0, expected);
        assert_eq!(repo.full(&["--strict"]).code, 1);
    }
}
