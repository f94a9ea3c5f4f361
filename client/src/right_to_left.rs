//! Reorders right-to-left text, such as Arabic and Hebrew. egui shapes each word correctly, but sets the words from
//! left to right. This moves them in the finished shapes, after wrapping, so it applies to every label, sign and box.

use std::ops::Range;
use std::sync::Arc;

use eframe::egui::epaint::text::{Glyph, Row};
use eframe::egui::{Context, FullOutput, Galley, Plugin, Shape};
use unicode_bidi::{BidiClass, Level, ParagraphBidiInfo, bidi_class};

const MIRRORED: &str = "()[]{}<>«»";

pub(crate) struct RightToLeft;

impl Plugin for RightToLeft {
    fn debug_name(&self) -> &'static str {
        "right to left"
    }

    fn output_hook(&mut self, _: &Context, output: &mut FullOutput) {
        for clipped in &mut output.shapes {
            mend(&mut clipped.shape);
        }
    }
}

fn mend(shape: &mut Shape) {
    match shape {
        Shape::Vec(shapes) => shapes.iter_mut().for_each(mend),
        Shape::Text(text) if text.galley.text().contains(is_in_word) => reorder(Arc::make_mut(&mut text.galley)),
        _ => {}
    }
}

fn is_right_to_left(letter: char) -> bool {
    !letter.is_ascii() && matches!(bidi_class(letter), BidiClass::R | BidiClass::AL)
}

/// Returns whether a character belongs to a word of a right-to-left script, counting its marks and numerals.
fn is_in_word(letter: char) -> bool {
    is_right_to_left(letter) || ('\u{590}'..='\u{8ff}').contains(&letter)
}

fn reorder(galley: &mut Galley) {
    // A name within one of our sentences must not turn the sentence round.
    let has_english = galley.text().contains(|letter| bidi_class(letter) == BidiClass::L);
    let base = if has_english { Level::ltr() } else { Level::rtl() };
    for placed in &mut galley.rows {
        reorder_row(Arc::make_mut(&mut placed.row), base, galley.pixels_per_point);
    }
}

fn reorder_row(row: &mut Row, base: Level, pixels_per_point: f32) {
    let letters = Vec::from_iter(row.glyphs.iter().map(|glyph| glyph.chr));
    let mut left = row.glyphs.first().map_or(0.0, |glyph| glyph.pos.x);
    let starts =
        Vec::from_iter(row.glyphs.iter().scan(left, |x, glyph| Some(std::mem::replace(x, *x + glyph.advance_width))));
    for (piece, is_mirrored) in arrange(&letters, base) {
        let shift = ((left - starts[piece.start]) * pixels_per_point).round() / pixels_per_point;
        for Glyph { uv_rect, first_vertex, advance_width, .. } in &row.glyphs[piece] {
            left += advance_width;
            let corners = row
                .visuals
                .mesh
                .vertices
                .get_mut(*first_vertex as usize..)
                .and_then(|rest| rest.first_chunk_mut::<4>());
            if uv_rect.is_nothing() {
                continue;
            }
            let Some(corners) = corners else { continue };
            for corner in corners.iter_mut() {
                corner.pos.x += shift;
            }
            if is_mirrored {
                let [a, b, c, d] = corners.map(|corner| corner.uv);
                for (corner, uv) in corners.iter_mut().zip([b, a, d, c]) {
                    corner.uv = uv;
                }
            }
        }
    }
}

/// Splits a row of text into ranges of letters in visual order, each with whether to draw it mirrored, as a bracket in
/// right-to-left text is. A right-to-left word, with the marks that its font has drawn with it, is one range. Any other
/// letter is a range of its own.
fn arrange(letters: &[char], base: Level) -> Vec<(Range<usize>, bool)> {
    let chunks = letters.chunk_by(|a, b| is_in_word(*a) && is_in_word(*b));
    let mut pieces = Vec::new();
    for piece in chunks.scan(0, |end, chunk| Some(std::mem::replace(end, *end + chunk.len())..*end)) {
        // Their font has turned Arabic numerals round like a word, but a number runs from the left.
        if letters[piece.clone()].iter().all(|letter| letter.is_numeric()) {
            pieces.extend(piece.rev().map(|at| at..at + 1));
        } else {
            pieces.push(piece);
        }
    }
    let stand_in = |piece: &Range<usize>| letters[piece.clone()].iter().copied().find(|it| is_right_to_left(*it));
    let outline = String::from_iter(pieces.iter().map(|piece| stand_in(piece).unwrap_or(letters[piece.start])));
    let levels = ParagraphBidiInfo::new(&outline, Some(base)).reordered_levels_per_char(0..outline.len());
    let placed = ParagraphBidiInfo::reorder_visual(&levels).into_iter();
    placed.map(|at| (pieces[at].clone(), levels[at].is_rtl() && MIRRORED.contains(letters[pieces[at].start]))).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Returns the indices of the text's words in visual order, from the left.
    fn order(text: &str, base: Level) -> Vec<usize> {
        let letters = Vec::from_iter(text.chars());
        let pieces = arrange(&letters, base).into_iter().filter(|(piece, _)| letters[piece.start] != ' ');
        let mut words =
            Vec::from_iter(pieces.map(|(piece, _)| letters[..piece.start].iter().filter(|it| **it == ' ').count()));
        words.dedup();
        words
    }

    #[test]
    fn the_words_of_a_name_run_from_the_right_within_a_sentence_that_does_not() {
        assert_eq!(order("watching عبد الله now", Level::ltr()), [0, 2, 1, 3]);
        assert_eq!(order("שָׁלוֹם 12 עולם !", Level::rtl()), [3, 2, 1, 0]);
        assert_eq!(order("", Level::rtl()), [0; 0]);
    }

    #[test]
    fn brackets_turn_round_and_a_number_does_not() {
        let letters = Vec::from_iter("مريم (12)".chars());
        let shown = arrange(&letters, Level::rtl()).into_iter().map(|(piece, turns)| (letters[piece.start], turns));
        assert_eq!(Vec::from_iter(shown)[..4], [(')', true), ('1', false), ('2', false), ('(', true)]);
        let as_shaped = ['٣', '٢', '١'];
        assert_eq!(
            String::from_iter(arrange(&as_shaped, Level::rtl()).iter().map(|(at, _)| as_shaped[at.start])),
            "١٢٣"
        );
    }
}
