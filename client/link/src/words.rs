//! Picking names and numbers out of a typed line.

use courtyard_protocol::clean_name;
use courtyard_protocol::limits::WORLD_HALF_WIDTH;

const QUOTES: [(char, char); 3] = [('"', '"'), ('\'', '\''), ('“', '”')];

pub(crate) fn named(what: &str, text: &str) -> Result<String, String> {
    clean_name(unquoted(text.trim())).map_err(|error| format!("that {what} cannot be used: {error}"))
}

/// A name that may have its institution's before it, as in `DogShow.Ring`.
pub(crate) fn dotted(what: &str, text: &str) -> Result<String, String> {
    match unquoted(text).split_once('.') {
        Some((institution, name)) => Ok(format!("{}.{}", named(what, institution)?, named(what, name)?)),
        None => named(what, text),
    }
}

/// All but the last word, and that word.
pub(crate) fn rest_and_last(text: &str) -> Option<(&str, &str)> {
    text.rsplit_once(char::is_whitespace).map(|(rest, last)| (rest.trim(), last))
}

/// The first word in lower case, and what follows if anything does.
pub(crate) fn verb_and_rest(line: &str) -> (String, &str) {
    let (verb, rest) = line.split_once(char::is_whitespace).unwrap_or((line, ""));
    (verb.to_lowercase(), rest.trim())
}

/// The first word, or the first words in quotes, and what follows.
pub(crate) fn first_and_rest(text: &str) -> Option<(&str, &str)> {
    let quoted = QUOTES.iter().find_map(|&(open, close)| text.strip_prefix(open)?.split_once(close));
    let (first, rest) = quoted.or_else(|| text.split_once(char::is_whitespace))?;
    Some((first, rest.trim()))
}

/// A far point only gives a direction, and must not overflow on the way there.
pub(crate) fn point<const AXES: usize>(text: &str, form: &str) -> Result<[f32; AXES], String> {
    let point: [f64; AXES] = numbers(text, form)?;
    let farthest = point.iter().fold(0.0, |farthest: f64, along| farthest.max(along.abs()));
    let scale = (farthest / f64::from(1000.0 * WORLD_HALF_WIDTH)).max(1.0);
    Ok(point.map(|along| (along / scale) as f32))
}

/// Text without the quotes that a file manager or a habit of shells puts round it.
pub(crate) fn unquoted(text: &str) -> &str {
    QUOTES.iter().find_map(|&(open, close)| text.strip_prefix(open)?.strip_suffix(close)).unwrap_or(text)
}

pub(crate) fn numbers<const COUNT: usize>(text: &str, form: &str) -> Result<[f64; COUNT], String> {
    let parse = |word: &str| {
        let number = word.replace('−', "-").parse().ok().filter(|number: &f64| number.is_finite());
        number.ok_or_else(|| format!("{word:?} is not a finite number such as 1.5; write it as: {form}"))
    };
    let numbers = text.split_whitespace().map(parse).collect::<Result<Vec<f64>, String>>()?;
    numbers.try_into().map_err(|_| format!("write it as: {form}"))
}
