//! The figures as Markdown, with a column for each repository.

use super::{Cost, Costs, Work};

type Figure = fn(&Cost) -> f64;

const WORKS: [(&str, Work); 9] = [
    ("`map`, cold", Work::ColdMap),
    ("`map`, nothing changed", Work::SameMap),
    ("`map`, one file changed", Work::EditedMap),
    ("`full`, cold", Work::ColdFull),
    ("CodeGraph `init`", Work::PeerIndex),
    ("CodeGraph `sync`, nothing changed", Work::PeerSame),
    ("CodeGraph `sync`, one file changed", Work::PeerEdited),
    ("Floor: hashing the files", Work::Hashing),
    ("Floor: `git log`", Work::GitLog),
];

/// Each ratio has a label, a numerator, a denominator, and the figure that is compared.
const RATIOS: [(&str, Work, Work, Figure); 6] = [
    (
        "`init` to cold `map`, CPU",
        Work::PeerIndex,
        Work::ColdMap,
        |cost| cost.cpu,
    ),
    (
        "`init` to cold `full`, CPU",
        Work::PeerIndex,
        Work::ColdFull,
        |cost| cost.cpu,
    ),
    (
        "`sync` to `map`, nothing changed, CPU",
        Work::PeerSame,
        Work::SameMap,
        |cost| cost.cpu,
    ),
    (
        "`sync` to `map`, one file changed, CPU",
        Work::PeerEdited,
        Work::EditedMap,
        |cost| cost.cpu,
    ),
    (
        "`init` to cold `map`, peak memory",
        Work::PeerIndex,
        Work::ColdMap,
        |cost| cost.memory,
    ),
    (
        "One thread to all, cold `map`, wall time",
        Work::OnOneThread,
        Work::ColdMap,
        |cost| cost.wall,
    ),
];

fn table(title: &str, columns: &[&str], rows: Vec<(&str, Vec<String>)>) -> String {
    let rows: String = rows
        .iter()
        .map(|(label, cells)| format!("| {label} | {} |\n", cells.join(" | ")))
        .collect();
    format!(
        "| {title} | {} |\n|---|{}\n{rows}\n",
        columns.join(" | "),
        "--:|".repeat(columns.len())
    )
}

fn geometric_mean(all: &[f64]) -> f64 {
    (all.iter().map(|value| value.ln()).sum::<f64>() / all.len() as f64).exp()
}

pub fn of(all: &[(String, Costs)]) -> String {
    let names: Vec<&str> = all.iter().map(|(name, _)| name.as_str()).collect();
    let across = |work| {
        all.iter()
            .map(|(_, costs)| costs.get(&work))
            .collect::<Option<Vec<&Cost>>>()
    };
    let ratio = |(label, above, below, figure): (&'static str, Work, Work, Figure)| {
        let mut each: Vec<f64> = across(above)?
            .iter()
            .zip(across(below)?)
            .map(|(a, b)| figure(a) / figure(b))
            .collect();
        each.push(geometric_mean(&each));
        Some((
            label,
            each.iter().map(|value| format!("{value:.2}")).collect(),
        ))
    };
    let figures = |title, figure: Figure, digits: usize| {
        let row = |(label, work)| {
            Some((
                label,
                across(work)?
                    .iter()
                    .map(|cost| format!("{:.digits$}", figure(cost)))
                    .collect(),
            ))
        };
        table(title, &names, WORKS.into_iter().filter_map(row).collect())
    };
    let phases = |title, work| {
        let costs = across(work).unwrap_or_default();
        let spent = |cost: &Cost, only: Option<&str>| -> f64 {
            cost.phases
                .iter()
                .filter(|(phase, _)| only.is_none_or(|name| phase == name))
                .map(|(_, seconds)| seconds)
                .sum()
        };
        let cells = |of: &dyn Fn(&Cost) -> f64| {
            costs
                .iter()
                .map(|cost| format!("{:.2}", of(cost)))
                .collect()
        };
        let named = costs[0]
            .phases
            .iter()
            .map(|(name, _)| (name.as_str(), cells(&|cost| spent(cost, Some(name)))));
        table(
            title,
            &names,
            named
                .chain([(
                    "Git, and ending",
                    cells(&|cost| cost.cpu - spent(cost, None)),
                )])
                .collect(),
        )
    };
    [
        table(
            "Ratio",
            &[&names[..], &["Geometric mean"]].concat(),
            RATIOS.into_iter().filter_map(ratio).collect(),
        ),
        figures("CPU seconds", |cost| cost.cpu, 2),
        figures("Wall seconds", |cost| cost.wall, 2),
        figures("Peak megabytes", |cost| cost.memory, 0),
        phases("Cold `map`, CPU seconds", Work::ColdMap),
        phases("One file changed, CPU seconds", Work::EditedMap),
        phases("Cold `full`, CPU seconds", Work::ColdFull),
    ]
    .concat()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_ratio_needs_both_measures_and_has_a_geometric_mean() {
        let costs = |peer| {
            let works = [
                (Work::ColdMap, 1.0),
                (Work::EditedMap, 1.0),
                (Work::ColdFull, 1.0),
                (Work::PeerIndex, peer),
            ];
            works
                .map(|(work, cpu)| {
                    (
                        work,
                        Cost {
                            cpu,
                            ..Cost::default()
                        },
                    )
                })
                .into()
        };
        let text = of(&[("a".into(), costs(4.0)), ("b".into(), costs(16.0))]);
        assert!(
            text.contains("| `init` to cold `map`, CPU | 4.00 | 16.00 | 8.00 |")
                && !text.contains("`sync`"),
            "{text}"
        );
    }
}
