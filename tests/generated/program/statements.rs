//! Blocks, and every statement but the loops.

use super::{Block, PRINT, Role, Spread, Writer};

impl Writer {
    /// A few statements in braces, after the text `first`.
    pub(super) fn block(&mut self, block: Block, first: &str) -> String {
        self.scope(block, |writer| {
            let declaration = if writer.rng.u32(..3) == 0 { writer.declaration("") } else { String::new() };
            format!("{{\n{first}\n{declaration}\n{}}}", writer.statements())
        })
    }

    /// What `write` declares is gone afterwards.
    pub(super) fn scope(&mut self, block: Block, write: impl FnOnce(&mut Self) -> String) -> String {
        let (outer, variables) = (std::mem::replace(&mut self.function.block, block), self.function.variables.len());
        let text = write(self);
        self.function.variables.truncate(variables);
        self.function.block = outer;
        text
    }

    /// Statements that declare nothing in the current block.
    pub(super) fn statements(&mut self) -> String {
        (0..self.rng.u32(1..4)).map(|_| self.statement() + "\n").collect()
    }

    /// A `let` or a `var` of any name but `taken`.
    pub(super) fn declaration(&mut self, taken: &str) -> String {
        let (name, spread) = (self.name(), self.spread(self.control(), Spread::Varying));
        if name == taken {
            return String::new();
        }
        let value = self.number(spread, 1);
        let (keyword, role) = self.pick(&[("let", Role::Fixed), ("var", Role::Local), ("var", Role::Local)]);
        self.declare(name, name, spread, role);
        format!("{keyword} {name} = {value};")
    }

    fn statement(&mut self) -> String {
        if self.function.statements_left == 0 {
            return if self.rng.bool() { self.assignment() } else { String::new() };
        }
        self.function.statements_left -= 1;
        let chosen = match self.rng.u32(..20) {
            0..7 if self.function.block.loop_depth < 3 => Some(self.any_loop()),
            7 | 8 => Some(self.branch()),
            9 => Some(self.switch()),
            10..13 => self.jump(),
            13..16 => self.collective(),
            16 | 17 => self.call(Spread::Varying).map(|call| format!("trace += {call};")),
            _ => None,
        };
        chosen.unwrap_or_else(|| self.assignment()) + "\n" + &self.print()
    }

    fn print(&mut self) -> String {
        let value = self.number(Spread::Varying, 0);
        match self.rng.u32(..8) {
            0 | 1 => format!("{PRINT}console.log(\"value\", {value}, vec2(me, trace));"),
            2 => format!("{PRINT}console.assert({value} % 4u < 4u, trace);"),
            _ => String::new(),
        }
    }

    fn assignment(&mut self) -> String {
        let control = self.control();
        match self.variable(|variable| variable.role != Role::Fixed && variable.spread >= control) {
            Some(variable) if self.rng.u32(..3) > 0 => {
                let operator = self.pick(&["=", "+=", "^="]);
                format!("{} {operator} {};", variable.value, self.number(variable.spread, 2))
            }
            _ => format!("trace = trace * 31u + {};", self.number(Spread::Varying, 1)),
        }
    }

    /// The current block, under a condition of some spread.
    fn narrowed(&mut self) -> Block {
        Block { control: self.spread(self.control(), Spread::Varying), ..self.function.block }
    }

    fn branch(&mut self) -> String {
        let block = self.narrowed();
        let first = format!("if {} {}", self.condition(block.control), self.block(block, ""));
        match self.rng.u32(..4) {
            0 => format!("{first} else {}", self.block(block, "")),
            1 => format!("{first} else {}", self.scope(block, Self::branch)),
            _ => first,
        }
    }

    fn switch(&mut self) -> String {
        let block = self.narrowed();
        let block = Block { breaks: Some(block.control), ..block };
        let selector = self.number(block.control, 1);
        let (first, second) = (self.block(block, ""), self.block(block, ""));
        format!("switch {selector} % 4u {{\ncase 0u, 3u {first}\ncase 1u {{ }}\ndefault {second}\n}}")
    }

    /// A way out under a condition, if that leaves every statement round it as uniform as it was meant to be.
    fn jump(&mut self) -> Option<String> {
        let (block, control) = (self.function.block, self.control());
        let (jump, most) = match self.rng.u32(..7) {
            0 | 1 => ("break;".to_owned(), block.breaks?),
            2 | 3 => ("continue;".to_owned(), block.continues?.min(block.breaks?)),
            4 if self.draws => return Some(format!("if {} {{ discard; }}", self.condition(Spread::Varying))),
            _ if block.in_continuing => return None,
            _ => {
                let most = [block.outermost_loop, self.function.result].into_iter().flatten().min();
                let most = most.unwrap_or(Spread::Varying);
                let spread = (control <= most).then(|| self.spread(control, most))?;
                let condition = self.condition(spread);
                self.function.returned = spread;
                return Some(format!("if {condition} {{ {} }}", self.leave()));
            }
        };
        (control <= most).then(|| format!("if {} {{ {jump} }}", self.condition(most)))
    }

    /// Returns from the current function.
    pub(super) fn leave(&mut self) -> String {
        match self.function.result {
            Some(spread) => format!("return {};", self.number(spread, 0)),
            None if self.draws => "results[me] = trace + kept_sum(); return vec4f();".to_owned(),
            None => "results[me] = trace + kept_sum(); return;".to_owned(),
        }
    }

    fn collective(&mut self) -> Option<String> {
        if self.draws || !self.may_collect(Spread::Uniform) || self.rng.u32(..3) == 0 {
            return self.collective_value(Spread::Varying).map(|value| format!("trace += {value};"));
        }
        let value = self.number(Spread::Varying, 0);
        Some(match self.rng.u32(..3) {
            0 => "storageBarrier();".to_owned(),
            1 => "workgroupBarrier();".to_owned(),
            _ => format!(
                "tile[me % 16u] = {value};\nworkgroupBarrier();\ntrace += tile[(me + 5u) % 16u];\nworkgroupBarrier();"
            ),
        })
    }

    pub(super) fn branch_to_collective(&mut self, condition: &str) -> String {
        let collective = if self.rng.bool() { self.collective() } else { None };
        collective.map(|body| format!("if {condition} {{\n{body}\n}}")).unwrap_or_default()
    }
}
