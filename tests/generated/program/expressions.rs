//! Expressions, each no more spread than its caller allows.

use super::{Role, Spread, Writer};

impl Writer {
    /// A `u32`, with operators `depth` deep at most. At depth 0 it has no side effects.
    pub(super) fn number(&mut self, most: Spread, depth: u32) -> String {
        if depth == 0 {
            return self.operand(most);
        }
        let special = match self.rng.u32(..10) {
            0..3 => self.call(most),
            3 => self.through_pointer(most),
            4 => self.collective_value(most),
            5 if most == Spread::Varying => Some("tick()".to_owned()),
            _ => None,
        };
        special.unwrap_or_else(|| {
            let (left, right) = (self.number(most, depth - 1), self.number(most, depth - 1));
            match self.rng.u32(..8) {
                0 => format!("({left} + {right})"),
                1 => format!("({left} ^ {right})"),
                2 => format!("({left} * 3u + {right})"),
                3 => format!("({left} / ({right} | 1u))"),
                4 => format!("min({left}, {right})"),
                5 => format!("given[{left} % 4u]"),
                6 => format!("u32(sqrt(f32({left} % 9u) + 0.5))"),
                _ => left,
            }
        })
    }

    pub(super) fn condition(&mut self, most: Spread) -> String {
        let first = self.comparison(most);
        if self.rng.u32(..5) > 0 {
            return first;
        }
        // The right side runs only for some.
        let block = self.function.block;
        self.function.block.control = block.control.max(most);
        let second = self.comparison(most);
        self.function.block = block;
        format!("{first} {} {second}", self.pick(&["&&", "||"]))
    }

    fn comparison(&mut self, most: Spread) -> String {
        format!("({} % 3u {} 1u)", self.number(most, 1), self.pick(&["==", "!=", "<="]))
    }

    fn operand(&mut self, most: Spread) -> String {
        match (self.rng.u32(..8), self.variable(|variable| variable.spread <= most)) {
            (0..5, Some(variable)) => variable.value,
            (5, _) if most == Spread::Varying => "me".to_owned(),
            (6, _) => format!("{}u", self.rng.u32(..6)),
            _ => format!("given.{}", self.pick(&["x", "y", "z", "w"])),
        }
    }

    fn through_pointer(&mut self, most: Spread) -> Option<String> {
        // To Tint, even a call that only reads through a pointer may write.
        let spreads = self.control()..=most;
        let variable = self.variable(|variable| variable.role != Role::Fixed && spreads.contains(&variable.spread))?;
        let function = match variable.role {
            Role::Private => "advance_private",
            _ => self.pick(&["advance", "peek"]),
        };
        Some(format!("{function}(&{})", variable.value))
    }

    pub(super) fn call(&mut self, most: Spread) -> Option<String> {
        let index = self.rng.choice(0..self.helpers.len())?;
        let (helper, control) = (self.helpers[index].clone(), self.control());
        let loop_depth = self.function.block.loop_depth + helper.loop_depth;
        let may_call = !helper.collective || self.may_collect(Spread::Uniform);
        if !may_call || helper.spread > most || loop_depth > 4 || self.function.calls_left == 0 {
            return None;
        }
        let spread = if helper.collective { helper.spread } else { self.spread(helper.spread, most) };
        let mut arguments = self.number(spread, 0);
        if helper.takes_pointer {
            let variable = self.variable(|one| one.role == Role::Local && one.spread == spread && spread >= control)?;
            arguments += &format!(", &{}", variable.value);
        }
        self.function.calls_left -= 1;
        self.function.deepest_loop = self.function.deepest_loop.max(loop_depth);
        Some(format!("helper{index}({arguments})"))
    }

    /// Whether an operation may stand here that needs control flow no more spread than `most`.
    pub(super) fn may_collect(&self, most: Spread) -> bool {
        self.function.collective && self.control() <= most
    }

    pub(super) fn collective_value(&mut self, most: Spread) -> Option<String> {
        let operand = self.operand(most);
        if self.subgroups && self.may_collect(Spread::BySubgroup) && most >= Spread::BySubgroup {
            let function = self.pick(&["subgroupAdd", "subgroupMax", "subgroupXor", "subgroupBroadcastFirst"]);
            return Some(format!("{function}({operand})"));
        }
        if !self.may_collect(Spread::Uniform) {
            return None;
        }
        if !self.draws {
            return Some("workgroupUniformLoad(&turn)".to_owned());
        }
        // Differences of small whole numbers are exact.
        let function = self.pick(&["dpdxFine", "dpdyFine", "fwidthFine"]);
        (most == Spread::Varying).then(|| format!("u32(abs({function}(f32({operand} & 15u))))"))
    }
}
