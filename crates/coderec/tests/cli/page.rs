//! `report.html`, in a real Chromium.

use coderec_assist::browser::Tab;

use crate::json::{Json, list, text};
use crate::repo::{BANK, Repo, TILL, TOOL};

const MARKUP: &str = "</script><img src=x onerror=alert(1)><b id=hostile>[a](javascript:alert(1))";

struct Page(Tab);

impl Page {
    fn of(repo: &Repo, file: &str) -> Self {
        let mut tab = Tab::open(None).unwrap();
        tab.go(&format!("file://{}", repo.out.join(file).display()))
            .unwrap();
        Self(tab)
    }

    fn evaluate(&mut self, script: &str) -> Json {
        self.0.evaluate(script).unwrap().into()
    }

    /// Runs `script`, lets the page answer, and gives the text of what `selector` finds.
    fn after(&mut self, script: &str, selector: &str) -> String {
        let wait = "await new Promise((done) => setTimeout(done, 80))";
        let read = format!(
            "[...document.querySelectorAll({})].map((it) => it.textContent).join('|')",
            json!(selector)
        );
        let all = format!(
            "(async () => {{ const $ = (it) => document.querySelector(it); {script}; {wait}; return {read} }})()"
        );
        text(&self.evaluate(&all)).to_owned()
    }

    /// Loads the triage view of `repo` in the same browser, so with the same storage.
    fn triage(&mut self, repo: &Repo) {
        self.0.go("about:blank").unwrap();
        self.0
            .go(&format!(
                "file://{}#/triage",
                repo.out.join("report.html").display()
            ))
            .unwrap();
    }

    /// Sets the decision in a row of the triage view, and gives the label of the button that
    /// exports.
    fn decide(&mut self, row: usize, decision: &str) -> String {
        let select = format!("document.querySelectorAll('.decide select')[{row}]");
        self.after(
            &format!("{select}.value = '{decision}'; {select}.dispatchEvent(new Event('input'))"),
            "button.main",
        )
    }

    /// Exports the drafts, and imports them into the CID of `repo`. Gives what that says on
    /// standard error.
    fn export_to(&mut self, repo: &Repo) -> String {
        let click = "const make = URL.createObjectURL; URL.createObjectURL = (it) => make(window.exported = it); $('button.main').click()";
        self.after(click, "main");
        let lines = self.evaluate("exported.text()");
        std::fs::write(repo.scratch.path().join("decisions.jsonl"), text(&lines)).unwrap();
        let imported = repo.run(&["triage", "--cid", "out", "--import", "decisions.jsonl"]);
        assert_eq!(imported.code, 0, "{}", imported.stderr);
        imported.stderr
    }

    fn click(&mut self, target: &str, selector: &str) -> String {
        self.after(
            &format!(
                "$({}).dispatchEvent(new MouseEvent('click', {{ bubbles: true }}))",
                json!(target)
            ),
            selector,
        )
    }

    /// Opens every view and every row, and gives all of the text. Each anchor must have its lines.
    fn tour(&mut self) -> String {
        let mut seen = String::new();
        for view in
            list(&self.evaluate(
                "[...document.querySelectorAll('nav a[data-view]')].map((it) => it.hash)",
            ))
        {
            self.after(&format!("location.hash = {view}"), "main");
            seen += &self.after(
                "document.querySelectorAll('details').forEach((it) => (it.open = true))",
                "main",
            );
            let each = "for (const it of new Set([...document.querySelectorAll('main a.anchor')].map((it) => it.hash))) {
                await new Promise((done) => { addEventListener('hashchange', done, { once: true }); location.hash = it });
                if (!$('dialog[open] .marked')) throw new Error(it);
            }";
            seen += &self.after(each, "dialog");
            assert_eq!(
                self.0
                    .evaluate(
                        "document.querySelectorAll('#hostile, img, a[href^=javascript]').length"
                    )
                    .unwrap(),
                0
            );
        }
        seen
    }

    fn assert_quiet(&self) {
        let requests: Vec<Json> = self
            .0
            .all("Network.requestWillBeSent")
            .map(|request| request["request"]["url"].clone().into())
            .collect();
        let others = requests
            .iter()
            .filter(|url| !text(url).starts_with("data:") && !text(url).ends_with("report.html"));
        assert_eq!(
            (
                self.0.errors(),
                others.count(),
                self.0.all("Page.javascriptDialogOpening").count()
            ),
            (vec![], 0, 0)
        );
    }
}

#[test]
#[ignore = "needs Chromium"]
fn the_page_is_searched_and_opened_and_hostile_text_stays_text() {
    let repo = Repo::new(TILL);
    let token = ["ghp_", "Zq8kT2mXw4Lr9Vb7Nc5Hd3Jf6Gs1Ay0PeUiO"].concat();
    let code = format!(
        "// We keep this {MARKUP} because the host needs it, and it fails without.\nexport function odd() {{ return '{token}'; }}\n"
    );
    repo.write("src/<b id=hostile>.ts", code);
    repo.write(
        "README.md",
        format!("# Till\n\nThe till is a program that sells `{MARKUP}` to all.\n"),
    );
    repo.commit(&format!("Fix {MARKUP}"));
    repo.git(&["remote", "add", "origin", "git@github.com:shop/till.git"]);
    assert_eq!(repo.full(&[]).code, 0);
    assert!(!repo.page("report.html").contains(&token));

    let mut page = Page::of(&repo, "report.html");
    let search =
        "$('header input').value = 'total'; $('header input').dispatchEvent(new Event('input'))";
    assert!(
        page.after(search, "main .title")
            .split('|')
            .any(|name| name == "Cart.total")
    );
    assert!(
        page.after("$('main a.anchor').click()", "dialog[open] .marked")
            .contains("total(")
    );
    assert!(
        page.after(
            "",
            "dialog a[href^='https://github.com/shop/till/blob/'][href*='/src/cart/cart.ts#L']"
        )
        .contains("github.com")
    );

    let areas = page.after("location.hash = '#/map'", "svg .box text:not(.size)");
    assert!(areas.contains("cart"), "{areas}");
    assert!(
        page.click("[data-key$=cart]", "aside")
            .contains("src/orders.ts → src/cart/cart.ts")
    );
    assert_eq!(page.click("[data-key$=cart]", "main [data-key]"), "cart.ts");

    let seen = page.tour();
    assert!(
        seen.contains(MARKUP) && seen.contains("src/<b id=hostile>.ts"),
        "{seen}"
    );
    page.assert_quiet();
    // The policy holds even against a fault in the script.
    assert!(page.0.evaluate("document.body.innerHTML = '<b>'").is_err());
}

#[test]
#[ignore = "needs Chromium"]
fn decisions_go_from_the_page_to_the_cid_and_back() {
    let repo = Repo::with_cid(TOOL);
    let mut page = Page::of(&repo, "report.html");
    page.after("location.hash = '#/triage'", "main");
    let decide =
        "$('.decide select').value = 'ACCEPT'; $('.decide input').value = 'The host | loads it';
        $('.decide input').dispatchEvent(new Event('input'))";
    assert_eq!(page.after(decide, "button.main"), "Export 1 decision");
    page.export_to(&repo);
    assert!(repo.page("triage.md").contains("The host \\| loads it"));
    let mut page = Page::of(&repo, "report.html");
    assert_eq!(
        page.after(
            "location.hash = '#/triage'",
            ".decide option[selected][value=ACCEPT]"
        ),
        "accept"
    );
    page.assert_quiet();
}

/// The decisions that the CID has, in the order of the page's rows.
fn recorded(repo: &Repo) -> Vec<String> {
    let reply = repo.run(&["triage", "--cid", "out", "--json"]).json();
    list(&reply["findings"])
        .iter()
        .map(|row| row.optional_text("decision").unwrap_or("-").to_owned())
        .collect()
}

fn decide_first(repo: &Repo, decision: &str) {
    assert_eq!(
        repo.run(&[
            "triage",
            text(&repo.cid()["findings"][0]["id"]),
            decision,
            "--cid",
            "out"
        ])
        .code,
        0
    );
}

#[test]
#[ignore = "needs Chromium"]
fn drafts_belong_to_one_project_and_survive_another_tab() {
    let repo = Repo::with_cid(TOOL);
    let namesake = Repo::with_cid(TOOL);
    let mut page = Page::of(&repo, "report.html");
    page.triage(&repo);
    page.decide(0, "ACCEPT");
    // Another tab is a second script on the same storage. This one has never seen the draft that is
    // put back here.
    let saved = page
        .0
        .evaluate("{ const all = { ...localStorage }; localStorage.clear(); all }")
        .unwrap();
    page.triage(&repo);
    page.after(&format!("Object.assign(localStorage, {saved})"), "main");
    assert_eq!(page.decide(1, "DEFER"), "Export 2 decisions");
    page.triage(&namesake);
    assert_eq!(page.after("", "button.main"), "Export 0 decisions");
    page.triage(&repo);
    page.export_to(&repo);
    assert_eq!(recorded(&repo), ["ACCEPT", "DEFER", "-"]);
}

#[test]
#[ignore = "needs Chromium"]
fn an_old_draft_gives_way_and_a_decision_can_be_taken_back() {
    let repo = Repo::with_cid(TOOL);
    let mut page = Page::of(&repo, "report.html");
    page.triage(&repo);
    page.decide(0, "ACCEPT");
    decide_first(&repo, "fix");
    assert!(
        page.export_to(&repo)
            .contains("a different one has been recorded since")
    );
    assert_eq!(recorded(&repo), ["FIX", "-", "-"]);

    page.triage(&repo);
    assert_eq!(
        page.after("", "li:first-child option[selected], button.main"),
        "Export 0 decisions|fix"
    );
    assert!(page.after("", ".outdated").contains("(accept)"));
    assert_eq!(page.decide(0, "UNDECIDED"), "Export 1 decision");
    page.export_to(&repo);
    assert_eq!(recorded(&repo), ["-", "-", "-"]);
}

#[test]
#[ignore = "needs Chromium"]
fn a_way_through_the_rest_of_a_folder_is_no_cycle() {
    let module = |at: usize, uses: usize| {
        let padding = "# more\n".repeat(if (1..25).contains(&at) { 9 } else { 0 });
        format!(
            "-- app/m{at}/__init__.py --\n-- app/m{at}/f{at}.py --\nimport app.m{uses}.f{uses}\n{padding}"
        )
    };
    for (last, has_cycle) in [(25, false), (0, true)] {
        let repo = Repo::with_cid(
            &((0..25).map(|at| module(at, at + 1)).collect::<String>() + &module(25, last)),
        );
        let said = Page::of(&repo, "report.html").after("location.hash = '#/map'", "main");
        assert!(
            said.contains("(the rest)") && said.contains("in a cycle") == has_cycle,
            "{said}"
        );
    }
}

#[test]
#[ignore = "needs Chromium"]
fn a_hunt_has_a_page_too() {
    let repo = Repo::new(BANK);
    let title = text(&repo.hunt(&[]).json()["findings"][0]["file"]).to_owned();
    let mut page = Page::of(&repo, "hunt/report.html");
    assert!(!title.is_empty() && page.tour().contains(&title));
    page.assert_quiet();
}

#[test]
fn a_broken_export_is_refused_with_its_line_and_changes_nothing() {
    let repo = Repo::with_cid(TOOL);
    let before = repo.page("triage.md");
    let id = repo.cid()["findings"][0]["id"].clone();
    std::fs::write(
        repo.scratch.path().join("d.jsonl"),
        format!("{{\"id\":{id},\"decision\":\"FIX\"}}\n{{\"id\"\n"),
    )
    .unwrap();
    let run = repo.run(&["triage", "--cid", "out", "--import", "d.jsonl"]);
    assert!(
        run.code == 2 && run.stderr.contains("line 2") && repo.page("triage.md") == before,
        "{}",
        run.stderr
    );
}
