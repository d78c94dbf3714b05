//! Tables, as spreadsheets save them.

use foreshock::Rules;
use foreshock::content::{Diagnostics, Pack, Query};
use foreshock::limits::{TABLE_CELLS_MAX, TABLE_COLUMNS_MAX};
use foreshock::{Settings, World};
use proptest::prelude::*;

use crate::{load, refused};

const CLEAN: &str = "rank,damage,cooldown,share\n1,10.5,4s,5%\n2,1200,2.5s,12.5%\n4,-60,1s,100%\n";
const USE: &str = "[table.ranks]\nfile = 'data/ranks.csv'\n[stat.rank]\n\
    [stat.hit]\ndefault = 'lookup(ranks, damage, self.rank)'";

fn with_csv(csv: &str) -> Pack {
    let mut pack = Pack::new();
    pack.add_file("game/mage.toml", USE);
    pack.add_file("game/data/ranks.csv", csv);
    pack
}

fn compile(csv: &str) -> Result<Rules, Diagnostics> {
    with_csv(csv).compile()
}

fn value(rules: Rules, formula: &str) -> f64 {
    let query = Query::compile(&rules, formula, &[]).unwrap();
    World::new(rules.into(), Settings::seeded(1))
        .unwrap()
        .evaluate(&query, &[])
}

#[test]
fn a_number_interpolates_and_stops_at_the_ends() {
    for (formula, expected) in [
        ("lookup(ranks, damage, 2)", 1200.0),
        ("lookup(ranks, damage, 3)", 570.0),
        ("lookup(ranks, Damage, -5)", 10.5),
        ("lookup(ranks, damage, 9)", -60.0),
        ("lookup(ranks, cooldown, 1.5) / 1s", 3.25),
        ("lookup(ranks, share, 2)", 0.125),
    ] {
        assert_eq!(
            value(compile(CLEAN).unwrap(), formula),
            expected,
            "{formula}"
        );
    }
}

#[test]
fn every_way_of_saving_it_gives_the_same_rules() {
    let clean = compile(CLEAN).unwrap();
    for csv in [
        "\u{feff}rank;damage;cooldown;share\r\n1;10,5;4s;5 %\r\n2;1.200;2,5s;12,5 %\r\n4;-60;1s;100 %\r\n",
        "sep=;\nRanks, v2;;;\nAuthor;Ada;;\nVersion;3;;\n;;;\nRank;Damage;Cooldown (s);Share\n\n\
            1;10,50;4;0,05\n2;1\u{202f}200;2,5;0,125\n;;;\n4;−60;1;1\n\nAsk Ada first;;;\n",
        "rank\tdamage\tcooldown\tshare\r1\t10.5\t4000ms\t5%\r2\t1,200\t2.5 sec\t12.5%\r4\t-60\t0:00:01\t100%",
        "\"rank\",\"damage\",\"cooldown\",\"share\"\n1,\"10,5\",4s,%5\n2,\"1,2E+03\",\"2,5s\",\"%12,5\"\n4,-60,1s,%100",
        ",rank,damage,cooldown,share,notes\n,1,10.5,4s,5%,weak\n,2,1'200,2.5s,12.5%,\n\
            ,rank,damage,cooldown,share,notes\n,4,-60,1s,100%,\"heals, \"\"oddly\"\"\"\n",
        "rank,damage,cooldown,share\n１,１０．５,4s,５％\n2,1200,2.5s,12.5%\n4,(60),1s,100%",
        "D\u{fffd}g\u{fffd}ts\n rank | damage | cooldown | share \n1|10.5|4s|5%\n2|1200|2.5s|12.5%\n4|-60|1s|100%",
    ] {
        let rules = compile(csv).unwrap_or_else(|errors| panic!("{csv}\n{errors}"));
        assert_eq!(
            (rules.to_toml(), rules.hash()),
            (clean.to_toml(), clean.hash()),
            "{csv}"
        );
    }
    assert_ne!(
        compile(&CLEAN.replace("1200", "1201")).unwrap().hash(),
        clean.hash()
    );
}

#[test]
fn rows_written_in_place_are_the_same_table() {
    let lists = "[['rank', 'damage', 'cooldown', 'share'], [1, 10.5, '4s', '5%'], \
        [2, 1200, '2.5s', 0.125], [4, -60, '1s', 1]]";
    let tables = "[{ rank = 1, damage = 10.5, cooldown = '4s', share = '5%' }, \
        { rank = 2, damage = 1200, cooldown = '2.5s', share = 0.125 }, \
        { damage = -60, rank = 4, cooldown = '1s', share = 1 }]";
    for rows in [lists, tables, &format!("QQQ\n{CLEAN}QQQ").replace('Q', "'")] {
        let rules = load(&USE.replace("file = 'data/ranks.csv'", &format!("rows = {rows}")));
        assert_eq!(rules.hash(), compile(CLEAN).unwrap().hash(), "{rows}");
    }
}

#[test]
fn what_is_ambiguous_or_wrong_is_named_by_file_row_and_column() {
    for (csv, row, words) in [
        (
            "rank;damage\n1;5\n2;1.200",
            3,
            "column B (`damage`): `1.200` could be 1.2 or 1200",
        ),
        ("rank,damage\n1,\"1,200\"", 2, "could be 1.2 or 1200"),
        ("rank;damage;b\n1;1,5;2.5\n2;1,200;1", 3, "could be"),
        (
            "rank,damage\n\n1,10\n2,10,5",
            4,
            "column C: this value has no column name",
        ),
        (
            "rank,damage\n1,10\n2,#REF!\n3,5",
            3,
            "`#REF!` is not a number",
        ),
        ("rank,damage\n1,10\n2,1\u{fffd}200", 3, "not UTF-8"),
        ("rank,damage\n1,10\n1.0,20", 3, "row 2 has the same key"),
        ("rank,damage\n1,10\n,20", 3, "no key"),
        (
            "rank,damage,Damage\n1,10,20",
            1,
            "an earlier column has this name",
        ),
        (
            "rank,damage\n1,10\n2,5s",
            3,
            "both durations and plain numbers",
        ),
        (
            "rank,damage,b\n1,10,1\n2,,1",
            3,
            "column B (`damage`) is empty",
        ),
        (
            "rank,damage\n1,10\nTotal,10",
            3,
            "column A (`rank`) is not a number",
        ),
        ("1,10\n2,20", 1, "no table here"),
        ("", 1, "no table here"),
    ] {
        let errors = compile(csv).expect_err(csv);
        let said = errors.to_string();
        let place = format!("game/data/ranks.csv:{row}");
        assert!(
            errors.len() == 1 && said.contains(&place) && said.contains(words),
            "{csv}\n{said}"
        );
    }
}

#[test]
fn a_named_row_is_checked_at_load() {
    let table = "[table.spells]\nrows = [['spell', 'Cast time', 'cost'], ['Fire Ball', '2s', 30], ['blink', '', 5]]\n";
    let using = |formula: &str| format!("{table}[const]\ncost = '{formula}'");
    assert_eq!(
        value(load(&using("lookup(spells, cost, fire_ball)")), "cost"),
        30.0
    );
    assert_eq!(
        value(load(table), "lookup(spells, cast_time, fire_ball) / 1s"),
        2.0
    );
    refused(
        &using("lookup(spells, cost, fireball)"),
        "did you mean `fire_ball`",
    );
    refused(&using("lookup(spells, cots, blink)"), "did you mean `cost`");
    refused(
        &using("lookup(spell, cost, blink)"),
        "did you mean `spells`",
    );
    refused(&using("lookup(spells, cast_time, blink)"), "is empty");
    refused(
        &using("lookup(spells, cost, 2)"),
        "cannot be looked up by number",
    );
    refused("[table.t]\nfile = 'absent.csv'", "no file `absent.csv`");
    refused("[table.t]\nfile = 'book.xlsx'", "`.csv`");
}

#[test]
fn an_override_changes_one_cell() {
    let mut pack = with_csv("rank;damage\n1;10,5\n2;20");
    pack.set("table.ranks.2.damage", "1.125");
    assert_eq!(
        value(pack.compile().unwrap(), "lookup(ranks, damage, 2)"),
        1.125
    );
    pack.set("table.ranks.3.damage", "1");
    assert!(
        pack.compile().unwrap_err()[0]
            .message()
            .contains("no row `3`")
    );
}

#[test]
fn a_pack_on_disk_brings_the_files_that_it_names_and_no_others() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path();
    std::fs::create_dir(path.join("data")).unwrap();
    std::fs::write(path.join("mage.toml"), USE.replace("data/", ".\\data\\")).unwrap();
    std::fs::write(
        path.join("data/ranks.csv"),
        [b"D\xe9g\xe2ts\n", CLEAN.as_bytes()].concat(),
    )
    .unwrap();
    std::fs::write(path.join("salaries.csv"), "private").unwrap();
    for pack in [Pack::read(path), Pack::read(path.join("mage.toml"))].map(Result::unwrap) {
        assert_eq!(pack.files().count(), 2);
        assert_eq!(
            pack.compile().unwrap().hash(),
            compile(CLEAN).unwrap().hash()
        );
    }
}

#[test]
fn a_table_past_a_limit_is_refused() {
    let long: String = (0..TABLE_CELLS_MAX / 2)
        .map(|it| format!("{it},1\n"))
        .collect();
    let wide = format!("rank{}\n1,1", ",damage".repeat(TABLE_COLUMNS_MAX));
    for (csv, words) in [
        (format!("rank,damage\n{long}"), "500000 cells"),
        (wide, "1024 columns"),
    ] {
        let errors = compile(&csv).unwrap_err();
        assert!(
            errors.len() == 1 && errors[0].message().contains(words),
            "{errors}"
        );
    }
}

proptest! {
    /// Clients load what `to_toml` gives, so that must be the same table.
    #[test]
    fn whatever_loads_loads_again_to_the_same_hash(
        body in r#"([0-9]{1,4}|[,;.]|[,;][0-9]|[a-e%s "_é#-]|\n|\n[0-9a-c][,;]){0,30}"#,
        delimiter in "[,;]",
    ) {
        let mut pack = Pack::new();
        pack.add_file("a.toml", "table.t.file = 't.csv'");
        pack.add_file("t.csv", format!("k{delimiter}v\n77{delimiter}1\n{body}"));
        if let Ok(rules) = pack.compile() {
            let again = Rules::from_toml(rules.to_toml()).unwrap();
            prop_assert_eq!((again.to_toml(), again.hash()), (rules.to_toml(), rules.hash()));
        }
    }
}
