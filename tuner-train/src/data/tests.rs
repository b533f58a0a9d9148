//! Files as people really save them.

use encoding_rs::{GBK, WINDOWS_874, WINDOWS_1251, WINDOWS_1252};
use tuner_core::spec::Task;

use super::summary::Kind;
use super::target::Target;
use super::{Dataset, Examples, Sample};
use crate::testing::{dataset, gzip};

pub const CLEAN: &str = "\
size,place,weight,final grade
1.5,Zürich,1200,good
2.25,Genève,NA,bad
-0.5,Zürich,900,good
4,Genève,1500,bad
NA,Zürich,700,good
3.125,NA,1100,bad
";
pub const TARGET: &str = "target: final grade";

fn content(dataset: &Dataset) -> [Examples; 2] {
    [dataset.training(), dataset.validation()]
}

fn each_line(change: impl Fn(usize, &str) -> String) -> String {
    CLEAN.lines().enumerate().map(|(index, line)| change(index, line) + "\n").collect()
}

pub fn european() -> String {
    CLEAN.replace(',', ";").replace('.', ",")
}

fn refusal(content: impl AsRef<[u8]>, keys: &str) -> String {
    dataset(content, keys).err().expect("the file was accepted").to_string()
}

#[test]
fn a_file_reads_the_same_however_it_was_saved() {
    let texts = [
        european(),
        european().replace("1200", "1.200"),
        format!("sep=;\n{}", european()),
        format!("\u{feff}{CLEAN}"),
        format!("\u{feff}\u{feff}{CLEAN}"),
        format!("Grades, 2024\n\n{CLEAN}"),
        format!("Grades,,,\nBy,me,,\n,,,\n{CLEAN},,,\n"),
        CLEAN.replace("NA,Zürich", "NA,Zu\u{308}rich"),
        CLEAN.replace(',', "\t"),
        CLEAN.replace(',', " , "),
        CLEAN.replace('\n', "\r\n"),
        CLEAN.replace('\n', "\r"),
        CLEAN.replace('\n', "\n\n"),
        CLEAN.replace('\n', ",,\n"),
        CLEAN.replace("1200", "\"1,200\""),
        CLEAN.replace("final grade", " Final_Grade "),
        CLEAN.replace("4,Gen", "\u{feff}size,place,weight,final grade\n4,Gen"),
        each_line(|_, line| format!("\"{}\"", line.replace(',', "\", \""))),
        each_line(|row, line| if row == 0 { format!(",{line}") } else { format!("{row},{line}") }),
        each_line(|row, line| if row == 0 { format!(",Unnamed: 0,{line}") } else { format!("{row},{row},{line}") }),
        each_line(|row, line| if row == 0 { format!("...1,{line}") } else { format!("{row},{line}") }),
    ];
    let spellings = ["", "n/a", "NaN", "null", "None", "?", "-", "#N/A"].map(|missing| CLEAN.replace("NA", missing));
    let encodings = [
        gzip(CLEAN),
        WINDOWS_1252.encode(CLEAN).0.into_owned(),
        format!("\u{feff}{CLEAN}").encode_utf16().flat_map(u16::to_be_bytes).collect(),
        format!("\u{feff}{}", european()).encode_utf16().flat_map(u16::to_le_bytes).collect(),
        [gzip(&CLEAN[..40]), gzip(&CLEAN[40..])].concat(),
    ];
    let clean = content(&dataset(CLEAN, TARGET).unwrap());
    for file in texts.into_iter().chain(spellings).map(String::into_bytes).chain(encodings) {
        let read = dataset(&file, TARGET).map(|dataset| content(&dataset));
        assert_eq!(read.as_ref(), Ok(&clean), "{}", String::from_utf8_lossy(&file));
    }
}

const RUSSIAN: &str = "размер,оценка\n1,хорошо\n2,плохо\n3,хорошо\n4,плохо\n";

#[test]
fn another_encoding_is_read_and_said_to_be_a_guess_until_the_study_names_it() {
    let chinese = "大小,性别\n1,男\n2,女\n3,女\n4,男\n5,女\n6,男\n";
    let thai = "x,y\n1,ชาย\n2,หญิง\n3,หญิง\n4,ชาย\n5,หญิง\n6,ชาย\n";
    // In the last two, the bytes of every other row happen to be UTF-8 too.
    for (encoding, text, target, class) in
        [(WINDOWS_1251, RUSSIAN, "оценка", "хорошо"), (GBK, chinese, "性别", "男"), (WINDOWS_874, thai, "y", "ชาย")]
    {
        let read = |keys: &str| {
            let summary = dataset(encoding.encode(text).0, &format!("target: {target}, {keys}")).unwrap().summary;
            let layout = summary.layout.unwrap();
            assert_eq!((layout.encoding, summary.target.classes[0].name.as_str()), (encoding.name(), class));
            layout.warning
        };
        assert!(read("").unwrap().contains(&format!("{} is a guess", encoding.name())));
        assert_eq!(read(&format!("encoding: {}", encoding.name())), None);
    }
}

#[test]
fn utf_16_without_a_byte_order_mark_is_read_whether_or_not_the_study_names_it() {
    let clean = content(&dataset(CLEAN, TARGET).unwrap());
    for (name, order) in [("utf-16le", u16::to_le_bytes as fn(u16) -> _), ("utf-16be", u16::to_be_bytes)] {
        let file: Vec<u8> = CLEAN.encode_utf16().flat_map(order).collect();
        assert_eq!(content(&dataset(&file, TARGET).unwrap()), clean);
        assert_eq!(content(&dataset(&file, &format!("{TARGET}, encoding: {name}")).unwrap()), clean);
    }
}

#[test]
fn a_named_encoding_is_not_second_guessed_except_by_a_byte_order_mark() {
    let error = refusal(WINDOWS_1251.encode(RUSSIAN).0, "target: оценка, encoding: utf-8");
    assert!(error.contains("line 1 is not text in UTF-8"), "{error}");
    let summary = dataset(format!("\u{feff}{RUSSIAN}"), "target: оценка, encoding: cp1251").unwrap().summary;
    assert_eq!(summary.layout.unwrap().encoding, "UTF-8");
}

#[test]
fn a_file_that_cannot_be_read_safely_names_the_line_and_the_value() {
    for (file, words) in [
        (
            CLEAN.replace("900", "heavy"),
            "line 4: expected a finite number such as 1.5 in column `weight`, found `heavy`",
        ),
        (CLEAN.replace("900", "inf").replace('\n', "\r\n\r\n"), "line 7: expected a finite number"),
        (CLEAN.replace("-0.5", "\"-0,5\""), "in column `size`, found `-0,5`"),
        (CLEAN.replace("2.25", "2,25"), "line 3 (from `2`) should have 4 cells like line 1, but has 5"),
        (CLEAN.replace(",900", ""), "line 4 (from `-0.5`) should have 4 cells like line 1, but has 3"),
        (CLEAN.replace("900,good", "900,\"good"), "a quote on line 4 is never closed"),
        (CLEAN.replace("place", "size"), "line 1 names two columns `size`"),
        (CLEAN.replace("place", ""), "line 2 has `Zürich` in column 2, which has no name"),
        (CLEAN.replace("size,place,weight,final grade\n", ""), "is the header missing?"),
        (CLEAN.replace("900,good", "900,Good."), "`good` on line 2 and `Good.` on line 4"),
        (format!("{CLEAN}Total,,5400,\n"), "line 8 starts with `Total`"),
        (format!("{CLEAN}Source: a survey,,,\n"), "line 8 starts with `Source: a survey`, like a note"),
        (CLEAN.replace("bad", "good"), "every row has the class `good`"),
        (CLEAN.replace(',', " "), "only one column"),
        ("size,final grade\n".to_owned(), "no rows below the header"),
        ("PK\x03\x04".to_owned(), "found a workbook"),
        ("version https://git-lfs.github.com/spec/v1\n".to_owned(), "found a Git LFS pointer"),
        ("<!DOCTYPE html>\n".to_owned(), "found a web page"),
        (String::new(), "it is empty"),
    ] {
        let error = refusal(file, TARGET);
        assert!(error.contains(words), "{error}");
    }
}

#[test]
fn utf_8_with_a_row_in_another_encoding_is_refused_with_its_line() {
    for (text, encoding, row) in [(CLEAN, WINDOWS_1252, "5,Zürich,800,good"), (RUSSIAN, WINDOWS_1251, "5,плохо")]
    {
        for line in 1..=text.lines().count() {
            let (mut lines, stray) = (Vec::from_iter(text.lines().map(str::as_bytes)), encoding.encode(row).0);
            lines.insert(line, &stray);
            let error = refusal(lines.join(&b'\n'), TARGET);
            assert!(error.contains(&format!("line {} is not text in UTF-8; save", line + 1)), "{error}");
        }
    }
}

#[test]
fn a_code_page_with_a_row_in_utf_8_is_refused() {
    for (text, encoding, row) in [(CLEAN, WINDOWS_1252, "5,Zürich,800,good"), (RUSSIAN, WINDOWS_1251, "5,плохо")]
    {
        let error = refusal([&encoding.encode(&text.repeat(4)).0, row.as_bytes()].concat(), TARGET);
        assert!(error.contains("is not text in UTF-8; save the table as CSV in UTF-8"), "{error}");
    }
}

#[test]
fn a_gzip_file_that_is_cut_short_is_refused() {
    let file = gzip(CLEAN);
    assert!(refusal(&file[..file.len() - 9], TARGET).contains("cannot unpack it"));
}

#[test]
fn an_ambiguous_number_is_refused_until_the_study_settles_it() {
    let file = "x;y\n1;1,234\n2;5,678\n3;9,012\n";
    assert!(refusal(file, "target: y").contains("line 2: `1,234` in column `y` could have decimals or thousands"));
    for (comma, first) in [(true, 1.234), (false, 1234.0)] {
        let target = dataset(file, &format!("target: y, decimal_comma: {comma}")).unwrap().target;
        assert!(matches!(target, Target::Numbers { values, .. } if values[0] == first));
    }
}

#[test]
fn a_column_of_numbers_and_words_is_text_once_the_study_says_so() {
    let summary = dataset(CLEAN.replace("900", "heavy"), &format!("{TARGET}, categorical: weight")).unwrap().summary;
    assert_eq!(summary.columns[2].kind, Kind::Text { values: 5 });
}

#[test]
fn labels_that_differ_in_case_are_kept_apart_once_the_study_says_so() {
    let summary =
        dataset(CLEAN.replace("bad", "GOOD"), &format!("{TARGET}, categorical: final grade")).unwrap().summary;
    assert_eq!(summary.target.classes.len(), 2);
}

#[test]
fn rows_without_a_target_are_dropped_but_a_class_named_none_is_kept() {
    let summary = dataset(format!("{}9,Bern,1,NA\n", CLEAN.replace("bad", "none")), TARGET).unwrap().summary;
    assert_eq!((summary.rows, summary.rows_without_target), (7, 1));
    assert_eq!(summary.target.classes[1].name, "none");
}

#[test]
fn the_task_is_told_from_the_target_unless_the_study_names_it() {
    let task = |target: fn(u32) -> f64, keys: &str| {
        let rows: String = (0..100).map(|row| format!("{row},{:?}\n", target(row))).collect();
        dataset(format!("x,y\n{rows}"), &format!("target: y{keys}")).unwrap().target.task()
    };
    assert_eq!(task(|row| f64::from(row % 3), ""), Task::Classification);
    assert_eq!(task(|row| f64::from(row % 3) / 2.0, ""), Task::Regression);
    assert_eq!(task(|row| f64::from(row % 40), ""), Task::Regression);
    assert_eq!(task(|row| f64::from(row % 3), ", task: regression"), Task::Regression);
    assert_eq!(task(|row| f64::from(row % 40), ", task: classification"), Task::Classification);
    assert!(refusal(CLEAN, &format!("{TARGET}, task: regression")).contains("regression needs numbers, found `good`"));
}

#[test]
fn one_stray_word_never_turns_a_column_of_numbers_into_labels() {
    for (rows, values) in [(6, 2), (100, 1), (100, 2), (100, 100)] {
        for stray in [0, rows - 1] {
            let cell = |row: u32| if row == stray { "unknown".to_owned() } else { (row % values).to_string() };
            let file: String = (0..rows).map(|row| format!("{},{row}.5\n", cell(row))).collect();
            for target in ["target: x", "target: y"] {
                let error = refusal(format!("x,y\n{file}"), target);
                assert!(error.contains(&format!("line {}: ", stray + 2)) && error.contains("`unknown`"), "{error}");
            }
        }
    }
}

#[test]
fn many_numbers_with_one_unit_are_no_labels_until_the_study_says_so() {
    let file = |cell: &str, values: u32| {
        let row = |row: u32| format!("{},{row}.5\n", cell.replace('#', &(row % values).to_string()));
        format!("x,y\n{}", String::from_iter((0..100).map(row)))
    };
    for cell in ["#.5 kg", "#°C", "'#'", "=\"#\""] {
        assert!(refusal(file(cell, 30), "target: y").contains("column `x` holds numbers with a unit or in quotes"));
        assert!(dataset(file(cell, 30), "target: y, categorical: x").is_ok());
    }
    assert!(dataset(file("# months", 3), "target: y").is_ok() && dataset(file("A#", 30), "target: y").is_ok());
}

#[test]
fn many_numbers_of_which_most_have_a_unit_are_no_labels() {
    let rows: String = (0..100).map(|row| format!("{row}{},{row}.5\n", ["", " g", " kg"][row % 3])).collect();
    assert!(refusal(format!("x,y\n{rows}"), "target: y").contains("in column `x`, found `1 g`"));
}

#[test]
fn a_new_file_may_spell_labels_in_another_case_unless_that_tells_two_apart() {
    let read = |training: &str, new: &str| {
        let schema = dataset(training, &format!("{TARGET}, categorical: place")).unwrap().schema;
        let file = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(&file, new).unwrap();
        let sample = Sample::read(file.path(), None, &schema).unwrap();
        (sample.examples().unwrap(), sample.warnings)
    };
    let training = CLEAN.repeat(4);
    assert_eq!(read(&training, &CLEAN.to_uppercase()), read(&training, CLEAN));
    let (_, warnings) = read(&training.replace("Genève", "zürich"), &CLEAN.replace("Genève", "ZÜRICH"));
    assert!(warnings[0].contains("such as `ZÜRICH`, counts as missing in 2 of 6 rows"), "{warnings:?}");
}

#[test]
fn a_table_in_two_encodings_is_refused_whichever_has_more_rows() {
    for (other, city) in [(WINDOWS_1251, "Москва"), (encoding_rs::SHIFT_JIS, "名古屋"), (encoding_rs::GBK, "哈尔滨")]
    {
        for (in_utf8, in_other) in [(3, 1), (60, 40), (25, 75)] {
            let rows = |count| String::from_iter((0..count).map(|row| format!("{city},{}\n", row % 2)));
            let file = [format!("city,y\n{}", rows(in_utf8)).as_bytes(), &other.encode(&rows(in_other)).0].concat();
            let error = refusal(&file, "target: y");
            assert!(error.contains(&format!("line {} is not text in UTF-8", in_utf8 + 2)), "{error}");
        }
    }
}
