//! The little that an editor asks to have evaluated: a part of a variable, and the condition of a breakpoint.

use std::cmp::Ordering;
use std::str::FromStr;

use super::state::State;
use super::variable::Variable;
use crate::record::{Number, Shape, printable};

/// An expression that is more than a stepper can evaluate, or that names nothing.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[error("{}", printable(.0))]
pub struct ExpressionError(String);

type Result<T> = std::result::Result<T, ExpressionError>;

const HELP: &str = "compare variables, their parts and numbers, as in `i == 3 && p.x < 0.5`";

fn is_word(c: char) -> bool {
    c.is_alphanumeric() || c == '_'
}

fn is_path(text: &str) -> bool {
    text.starts_with(|c: char| c.is_alphabetic() || c == '_') && text.chars().all(|c| is_word(c) || ".[]".contains(c))
}

fn literal(text: &str) -> Option<f64> {
    match (text, text.strip_prefix("0x")) {
        ("true" | "false", _) => Some(f64::from(text == "true")),
        (_, Some(digits)) => u64::from_str_radix(digits.trim_end_matches(['u', 'i']), 16).ok().map(|bits| bits as f64),
        _ if is_path(text) => None,
        _ => text.trim_end_matches(['u', 'i', 'f', 'h']).parse().ok(),
    }
}

/// Without the signs of pointers, which stand for what they point to.
fn bare(text: &str) -> String {
    text.trim().trim_start_matches(['(', '*', '&']).replacen(')', "", 1)
}

impl State<'_> {
    /// A variable or a part of one, such as `hits[i].at.x`, in one of the [frames](Self::frames).
    pub fn evaluate(&self, frame: usize, expression: &str) -> Result<Variable<'_>> {
        let text = bare(expression);
        let unknown = || ExpressionError(format!("`{}` is no variable here, and no part of one", expression.trim()));
        let mut words = text.split(['.', '[']).filter(|_| is_path(&text));
        let mut variable = words.next().and_then(|name| self.find(frame, name)).ok_or_else(unknown)?;
        for word in words {
            let position = match (word.strip_suffix(']'), variable.shape()) {
                (Some(index), _) => literal(index)
                    .or_else(|| Some(self.find(frame, index)?.number()?.as_f64()))
                    .filter(|index| *index >= 0.0)
                    .map(|index| index as usize),
                (None, Shape::Struct { members, .. }) => members.iter().position(|member| member.name == word),
                (None, Shape::Vector { .. }) if word.len() == 1 => "xyzw".find(word).or("rgba".find(word)),
                _ => None,
            };
            variable = position.and_then(|position| variable.part(position.try_into().ok()?)).ok_or_else(unknown)?;
        }
        Ok(variable)
    }
}

/// Comparisons of variables and numbers, joined by `&&` and `||`. `x != x` holds for a NaN.
#[derive(Clone, Debug)]
pub struct Condition(Vec<Vec<Comparison>>);

/// A NaN has no order.
type Test = fn(Option<Ordering>) -> bool;

#[derive(Clone, Debug)]
struct Comparison {
    sides: [String; 2],
    holds: Test,
}

impl FromStr for Comparison {
    type Err = ExpressionError;

    fn from_str(text: &str) -> Result<Self> {
        let operators: [(&str, Test); 6] = [
            ("==", |order| order.is_some_and(Ordering::is_eq)),
            ("!=", |order| !order.is_some_and(Ordering::is_eq)),
            ("<=", |order| order.is_some_and(Ordering::is_le)),
            (">=", |order| order.is_some_and(Ordering::is_ge)),
            ("<", |order| order.is_some_and(Ordering::is_lt)),
            (">", |order| order.is_some_and(Ordering::is_gt)),
        ];
        let alone = text.trim().strip_prefix('!').map_or((text, "true"), |negated| (negated, "false"));
        let split = operators.iter().find_map(|(sign, holds)| Some((text.split_once(sign)?, *holds)));
        let (sides, holds) = split.unwrap_or((alone, operators[0].1));
        let sides = [sides.0, sides.1].map(|side| side.trim().trim_start_matches('*').to_owned());
        match sides.iter().find(|side| !is_path(side) && literal(side).is_none()) {
            Some(side) => Err(ExpressionError(format!("cannot evaluate `{side}`; {HELP}"))),
            None => Ok(Self { sides, holds }),
        }
    }
}

impl FromStr for Condition {
    type Err = ExpressionError;

    fn from_str(text: &str) -> Result<Self> {
        text.split("||").map(|all| all.split("&&").map(str::parse).collect()).collect::<Result<_>>().map(Self)
    }
}

impl Condition {
    /// Whether it holds in one of a state's frames. A comparison with a value that was not recorded does not.
    pub fn holds(&self, state: &State, frame: usize) -> Result<bool> {
        let read = |side: &String| match literal(side) {
            Some(number) => Ok(Some(Number::F64(number))),
            None => match state.evaluate(frame, side)? {
                variable if matches!(variable.shape(), Shape::Scalar(_)) => Ok(variable.number()),
                _ => Err(ExpressionError(format!("`{side}` is not a scalar; {HELP}"))),
            },
        };
        let holds = |Comparison { sides, holds }: &Comparison| {
            let (Some(left), Some(right)) = (read(&sides[0])?, read(&sides[1])?) else { return Ok(false) };
            // As in WGSL, a literal takes the type of the other side.
            let is_narrow = [left, right].iter().any(|number| matches!(number, Number::F32(_)));
            let [left, right] =
                [left, right].map(|it| if is_narrow { (it.as_f64() as f32).into() } else { it.as_f64() });
            Ok(holds(left.partial_cmp(&right)))
        };
        let all_hold = |all: &Vec<Comparison>| all.iter().try_fold(true, |so_far, next| Ok(so_far && holds(next)?));
        self.0.iter().try_fold(false, |so_far, all| Ok(so_far || all_hold(all)?))
    }
}
