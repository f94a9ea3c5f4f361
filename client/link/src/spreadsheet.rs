//! A dog's record of performances as CSV.

use courtyard_protocol::Record;
use courtyard_protocol::spreadsheet::{BYTE_ORDER_MARK, as_text};

/// Returns the bytes of the CSV file, which has one row for each performance.
pub(crate) fn to_csv(record: &Record) -> Vec<u8> {
    let mut writer = csv::Writer::from_writer(BYTE_ORDER_MARK.as_bytes().to_vec());
    let mut write = |row: [&str; 6]| writer.write_record(row).expect("rows of one length can be written to memory");
    write(["number", "minutes", "trick", "prompt", "outcome", "rewards_so_far"]);
    for trial in &record.trials {
        write([
            &trial.number.to_string(),
            &format!("{:.3}", trial.age / 60.0),
            &as_text(&trial.trick),
            &as_text(&trial.prompt),
            &as_text(&trial.outcome),
            &trial.rewards.to_string(),
        ]);
    }
    writer.into_inner().expect("memory can be flushed")
}

#[cfg(test)]
mod tests {
    use courtyard_protocol::Trial;

    use super::*;

    #[test]
    fn names_stay_text_in_a_spreadsheet() {
        for (name, cell) in [
            ("trick-1", "trick-1"),
            ("お手", "お手"),
            ("up, \"high\"", "\"up, \"\"high\"\"\""),
            ("=1+1", "'=1+1"),
            ("@home", "'@home"),
            ("-2", "'-2"),
            ("1/2", "'1/2"),
            ("March 5", "'March 5"),
            ("TRUE", "'TRUE"),
        ] {
            let prompt = "cued".into();
            let outcome = "rewarded".into();
            let trials = vec![Trial { number: 7, age: 90.0, trick: name.into(), prompt, outcome, rewards: 3 }];
            let text = String::from_utf8(to_csv(&Record { dog: 1, trials })).unwrap();
            assert_eq!(text.lines().nth(1), Some(format!("7,1.500,{cell},cued,rewarded,3").as_str()));
        }
    }
}
