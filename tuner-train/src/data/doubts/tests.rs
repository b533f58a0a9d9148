//! Tables that may mean something else, and the keys that say what.

use serde_json::{Value as Json, json};

use crate::data::{Dataset, Sample};
use crate::testing::dataset;

/// An even spread over 0 to 1 that follows no other `salt`.
fn noise(row: usize, salt: usize) -> f64 {
    let mixed = ((row * 31 + salt * 7_919 + 1) as u64).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    ((mixed ^ (mixed >> 29)).wrapping_mul(0xbf58_476d_1ce4_e5b9) >> 40) as f64 / f64::from(1 << 24)
}

fn table(header: &str, row: impl Fn(usize) -> String) -> String {
    format!("{header}\n{}", String::from_iter((0..400).map(|index| row(index) + "\n")))
}

fn doubts(file: &str, keys: &str) -> Vec<(&'static str, Option<Json>)> {
    dataset(file, keys).unwrap().summary.doubts.into_iter().map(|doubt| (doubt.key, doubt.suggestion)).collect()
}

fn refusal(file: &str, keys: &str) -> String {
    dataset(file, keys).err().expect("the file was accepted").to_string()
}

fn new_file(trained: &Dataset, content: &str) -> Result<Sample, String> {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, content).unwrap();
    Sample::read(file.path(), None, &trained.schema)
}

fn flowers(row: usize) -> String {
    format!("{:.2},{:.2},{}", 4.0 + noise(row, 0) * 3.0, noise(row, 1), ["iris", "rose"][row % 2])
}

#[test]
fn a_first_row_like_the_others_is_doubted_until_the_study_says_what_it_is() {
    let shells = |row: usize| format!("{},{:.3},{}", ["M", "F"][row % 2], noise(row, 0), row % 40);
    let words = |row: usize| format!("{},{}", ["high", "low"][row % 2], ["yes", "no", "maybe"][row % 3]);
    let sales = |row: usize| format!("2020-01-{:02},{row}.5", row % 27 + 2);
    for (file, target) in [
        (table("5.1,0.2,rose", flowers), "rose"),
        (table("M,0.455,15", shells), "15"),
        (table("F,0,30", shells), "30"),
        (table("low,no", words), "no"),
        (table("2020-01-01,7.25", sales), "7.25"),
        (table("-200,71.5", |row| format!("{}.5,{row}.5", row % 9)), "71.5"),
    ] {
        assert_eq!(doubts(&file, &format!("target: '{target}'")), [("header", None)], "{target}");
        assert!(doubts(&file, &format!("target: '{target}', header: true")).iter().all(|(key, _)| *key != "header"));
    }
}

#[test]
fn an_error_that_a_missing_header_may_cause_says_so() {
    let messages = table("first message,ham", |row| format!("message {row} of many,{}", ["ham", "spam"][row % 2]));
    let doors = table("low,2,yes", |row| format!("low,{},{}", ["2", "3", "5more"][row % 3], ["yes", "no"][row % 2]));
    for (file, target) in [(messages, "ham"), (doors, "'yes'")] {
        let error = refusal(&file, &format!("target: {target}"));
        assert!(error.contains("looks like a row of data"), "{error}");
    }
}

#[test]
fn names_that_are_numbers_are_not_doubted() {
    let counts = |row| Vec::from_iter((0..4).map(|salt| (noise(row, salt) * 3_000.0).round().to_string())).join(",");
    for (header, target) in [("0,1,2,3", "3"), ("1990,2000,2005,2020", "2020"), ("y,7,300,12", "y")] {
        assert_eq!(doubts(&table(header, counts), &format!("target: '{target}'")), [], "{header}");
    }
    assert_eq!(doubts(&table("900.5,902.1,kind", flowers), "target: kind"), []);
}

#[test]
fn a_file_without_a_header_reads_like_one_with_it_and_so_does_a_new_file() {
    let named = dataset(table("a,b,kind", flowers), "target: kind").unwrap();
    let bare = dataset(table("Flowers of 2020", flowers), "target: column3, header: false").unwrap();
    assert_eq!((bare.summary.rows, bare.training()), (400, named.training()));

    let expected = new_file(&named, "a,b\n5,0.5\n6,\n").unwrap().inputs.encode(&[0, 1]);
    for content in ["5,0.5,rose\n6,,iris\n", "5,0.5\n6,\n"] {
        assert_eq!(new_file(&bare, content).unwrap().inputs.encode(&[0, 1]), expected);
    }
    assert!(new_file(&bare, "1,5,0.5,rose\n").err().unwrap().contains("expected 3 columns"));
    assert!(new_file(&bare, "a,b\n5,0.5\n").err().unwrap().contains("line 1: expected a finite number"));
    assert!(refusal(&table("", flowers), "target: '3', header: false").contains("`column1` to `column3`"));
    assert!(refusal(&table("0.5,0.5,rose", flowers), "target: rose").contains("`train.data.header` to `false`"));
}

#[test]
fn a_new_file_without_a_header_may_lack_a_target_that_came_first() {
    let trained = dataset(table("", |row| format!("{row}.5,{},{}", row % 7, row % 5)), "target: column1, header: no");
    let inputs = |content| new_file(trained.as_ref().unwrap(), content).unwrap().inputs.encode(&[0]);
    assert_eq!(inputs("3,4\n"), inputs("9.5,3,4\n"));
}

#[test]
fn a_count_is_told_from_labels() {
    let growing = |row: usize| format!("{:.2},{}", (row % 25) as f64 + noise(row, 0) * 9.0, row % 25 + 1);
    let peaked = |row| format!("{row},{}", (0..30).filter(|salt| noise(row, *salt) < 0.15).count());
    let unrelated = |row: usize| format!("{:.2},{}", noise(row, 0), row % 6);
    let growing = growing as fn(usize) -> String;
    let cases =
        [("x,y", growing), ("x,class_size", growing), ("x,y", peaked), ("x,Age", unrelated), ("x,numKids", unrelated)];
    for (header, file) in cases {
        let (file, target) = (table(header, file), &header[2..]);
        assert_eq!(doubts(&file, &format!("target: {target}")), [("task", Some(json!("regression")))], "{file}");
        assert_eq!(doubts(&file, &format!("target: {target}, task: classification")), []);
    }
    for classes in [3, 10, 26] {
        let cell = |row: usize, salt| format!("{:.2}", noise(row % classes, salt) * 5.0 + noise(row, salt + 9));
        let file =
            table("a,b,c,y", |row| format!("{},{},{},{}", cell(row, 0), cell(row, 1), cell(row, 2), row % classes));
        assert_eq!(doubts(&file, "target: y"), [], "{classes}");
    }
    assert_eq!(doubts(&table("x,label", growing), "target: label"), []);
    assert_eq!(doubts(&table("x,num", unrelated), "target: num"), []);
    let goals = table("x,goals", |row| format!("{:.2},{}", noise(row, 0), row % 20));
    assert_eq!(doubts(&goals, "target: goals"), [("task", None)]);
}

#[test]
fn a_mark_for_a_missing_value_is_named_in_an_input_or_the_target() {
    let marks = [("-200", -5.0), ("-999", 0.0), ("9999", 3.0), ("999.9", 0.0), ("-1", 0.0), ("-32768", -9.0)];
    let near_or_unusual = [("-99", -80.0), ("99", 40.0), ("-999.25", 0.0), ("255", 0.0)];
    for (mark, least) in marks.into_iter().chain(near_or_unusual) {
        let cell = |row: usize| format!("{:.1}", least + noise(row, 0) * 40.0);
        let file = table("a,b", |row| format!("{},{row}.5", if row % 20 == 3 { mark.to_owned() } else { cell(row) }));
        let suggestion = json!({"a": [mark.parse::<Json>().unwrap()]});
        for target in ["a", "b"] {
            assert_eq!(doubts(&file, &format!("target: {target}")), [("missing", Some(suggestion.clone()))]);
            for missing in ["[]", "{a: []}", mark] {
                assert_eq!(doubts(&file, &format!("target: {target}, missing: {missing}")), []);
            }
        }
    }
    let both = table("a,b,c", |row| if row % 9 == 0 { "-99,999,1".into() } else { format!("{row},{},0", row % 50) });
    assert_eq!(doubts(&both, "target: c"), [("missing", Some(json!([-99, 999])))]);
}

#[test]
fn ordinary_columns_have_no_marks() {
    let columns: [fn(usize) -> f64; 8] = [
        |row| (noise(row, 0) * 12.0).exp().round(),
        |row| if row % 5 > 0 { 0.0 } else { 500.0 + noise(row, 0) * 90.0 },
        |row| (row % 2) as f64 * 2.0 - 1.0,
        |row| (row % 12) as f64 - 1.0,
        |row| (row % 100) as f64,
        |row| (noise(row, 0) * 3.0 - 1.5).clamp(-1.0, 1.0),
        |row| [199.0, 299.0, 499.0, 999.0][row % 4],
        |row| [4.99, 9.99, 14.99, 19.99, 24.99, 99.99][row % 6],
    ];
    for (index, column) in columns.into_iter().enumerate() {
        assert_eq!(doubts(&table("a,y", |row| format!("{},{row}.5", column(row))), "target: y"), [], "{index}");
    }
}

#[test]
fn named_marks_read_like_empty_cells_however_they_are_spelt_and_the_model_remembers_them() {
    let file = |a: &'static str, y: &'static str| {
        let or = |is_marked, mark: &str, row| if is_marked { mark.to_owned() } else { format!("{row},5") };
        table("a;b;y", |row| format!("{};{};{}", or(row % 9 == 0, a, row), row % 7, or(row % 11 == 0, y, row)))
    };
    let clean = dataset(file("", ""), "target: y").unwrap();
    for (a, y, missing) in
        [("-200,0", "-200", "-200"), ("Refused", "9.999", "[refused, 9999]"), ("0", "1", "{a: 0, Y: [1, 2]}")]
    {
        let marked = dataset(file(a, y), &format!("target: y, missing: {missing}")).unwrap();
        assert_eq!(marked.training(), clean.training(), "{missing}");
        let (new, empty) = (new_file(&marked, &file(a, y)).unwrap(), new_file(&clean, &file("", "")).unwrap());
        assert_eq!(new.examples(), empty.examples());
    }
    assert!(refusal(&file("", ""), "target: y, missing: {z: 1}").contains("no column `z`"));
    let warnings = new_file(&clean, "a,b\n1,-999\n").unwrap().warnings;
    assert!(warnings[0].contains("`-999` in column `b`"), "{warnings:?}");
}

/// The days of three years, by `format`.
fn days(format: &str) -> String {
    let first = chrono::NaiveDate::from_ymd_opt(1969, 3, 1).unwrap().and_hms_opt(0, 0, 0).unwrap();
    let day = |row: usize| (first + chrono::Days::new(400 + row as u64 * 3)).format(format);
    table("day,shop,y", |row| format!("\"{}\",{},{row}.5", day(row), row % 4))
}

#[test]
fn dates_are_doubted_as_text_and_read_alike_in_each_spelling() {
    let iso = dataset(days("%Y-%m-%d"), "target: y, dates: day").unwrap();
    assert_eq!(iso.summary.columns[0].to_string(), "date (%Y-%m-%d), as 5 inputs");
    #[rustfmt::skip]
    let formats = [
        "%d/%m/%Y", "%-m/%-d/%Y", "%d.%m.%y", "%b %-d, %Y", "%d %B %Y", "%d-%b-%y", "%Y-%m-%dT%H:%M:%SZ",
        "%Y/%m/%d %H:%M", "%Y-%m-%d %H:%M:%S.000+02:00", "%m/%d/%Y %I:%M %p", "%Y%m%dT%H%M%S", "%d %b %y",
        "%d/%b/%Y", "%Y-%b-%d", "%b-%d-%Y", "%a %b %d %H:%M:%S %Y", "%Y-%m-%d %H", "%m-%d-%y", "%y/%m/%d",
    ];
    for format in formats {
        let file = days(format);
        assert!(matches!(doubts(&file, "target: y")[..], [("dates", Some(_))]), "{format}");
        assert_eq!(doubts(&file, "target: y, categorical: day"), []);
        assert_eq!(dataset(&file, "target: y, dates: [day]").unwrap().training(), iso.training(), "{format}");
        assert_eq!(new_file(&iso, &file).unwrap().examples(), new_file(&iso, &days("%F")).unwrap().examples());
    }
}

#[test]
fn a_week_a_month_or_a_quarter_is_read_as_its_first_day() {
    let trained = dataset(days("%F"), "target: y, dates: day").unwrap();
    let inputs = |day| new_file(&trained, &format!("day,shop\n{day},1\n")).unwrap().inputs.encode(&[0]);
    for period in ["2024-W14", "2024-04", "Apr-24", "April-2024", "2024Q2", "Q2 2024"] {
        assert_eq!(inputs(period), inputs("2024-04-01"), "{period}");
    }
}

#[test]
fn dates_in_an_unknown_spelling_are_doubted_and_titles_and_ids_are_not() {
    let file = days("%Y_%m_%d");
    assert_eq!(doubts(&file, "target: y"), [("dates", None)]);
    let (named, iso) =
        (dataset(file, "target: y, dates: {day: '%Y_%m_%d'}"), dataset(days("%F"), "target: y, dates: day"));
    assert_eq!(named.unwrap().training(), iso.unwrap().training());
    for format in ["The %B Story (%Y)", "CA-%Y-10%j"] {
        assert_eq!(doubts(&days(format), "target: y"), [], "{format}");
    }
    let versions = table("version,y", |row| format!("1.{}.10,{row}.5", row % 4 + 1));
    assert_eq!(doubts(&versions, "target: y"), [("dates", None)]);
}

#[test]
fn day_and_month_are_never_guessed() {
    let file = table("day,y", |row| format!("{}/{}/2021,{row}.5", row % 12 + 1, row % 5 + 1));
    assert_eq!(doubts(&file, "target: y"), [("dates", None)]);
    assert!(refusal(&file, "target: y, dates: day").contains("could be `%d/%m/%Y` or `%m/%d/%Y`"));
    let read = |format| dataset(&file, &format!("target: y, dates: {{day: '{format}'}}")).unwrap();
    assert_ne!(read("%d/%m/%Y").training(), read("%m/%d/%Y").training());
    let inputs = |day| new_file(&read("%m/%d/%Y"), &format!("day\n{day}\n")).unwrap().inputs.encode(&[0]);
    assert_eq!(inputs("3/4/2021"), inputs("2021-03-04"));
}

#[test]
fn a_bad_date_names_its_line_and_a_table_of_only_dates_names_the_key() {
    let file = days("%F").replace("1970-04-11", "1970-04-31");
    assert!(refusal(&file, "target: y, dates: day").contains("line 4: expected a date like `%Y-%m-%d`"));
    assert!(refusal(&days("%F"), "target: y, ignore: shop").contains("list it in `train.data.dates`"));
    assert!(refusal(&days("%F"), "target: day, dates: day").contains("the target"));
}
