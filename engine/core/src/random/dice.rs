//! Dice as players write them, such as `3d6`, `2d8 + d4 - 1` and `4d6kh3`, and the exact chance of each total.

/// These bound the work of reading them.
const RANGE_MAX: u64 = 2000;
const SORTED_DICE_MAX: u64 = 20;
const EXAMPLES: &str = "write dice like \"3d6\", \"2d8 + 1\" or \"4d6kh3\", which keeps the highest 3 of 4";

#[derive(Debug)]
pub(crate) struct Dice {
    lowest: f64,
    /// Of each total from the lowest on.
    pub(crate) chances: Vec<f64>,
}

/// Some dice of one kind.
struct Throw {
    count: u64,
    sides: u64,
    kept: u64,
    keeps_highest: bool,
}

impl Dice {
    pub(crate) fn parse(text: &str) -> Result<Self, String> {
        let text = text.to_ascii_lowercase().replace(char::is_whitespace, "").replace('-', "+-");
        let mut total = Self::constant(0.0);
        let mut range = 0;
        for part in text.strip_prefix('+').unwrap_or(&text).split('+') {
            if let Ok(number) = part.parse::<i32>() {
                total.lowest += f64::from(number);
                continue;
            }
            let throw = Throw::parse(part.strip_prefix('-').unwrap_or(part)).ok_or(EXAMPLES)?;
            range += throw.count * throw.sides;
            if range > RANGE_MAX {
                return Err(format!(
                    "the dice may have {RANGE_MAX} sides together; for more, use `integer` and `sum_of`"
                ));
            }
            let dice = throw.totals()?;
            total = total.plus(&if part.starts_with('-') { dice.negated() } else { dice });
        }
        Ok(total)
    }

    pub(crate) fn totals(&self) -> Vec<f64> {
        (0..self.chances.len()).map(|above| self.lowest + above as f64).collect()
    }

    fn constant(value: f64) -> Self {
        Self { lowest: value, chances: vec![1.0] }
    }

    fn plus(&self, other: &Self) -> Self {
        let mut chances = vec![0.0; self.chances.len() + other.chances.len() - 1];
        for (offset, &chance) in other.chances.iter().enumerate() {
            add_scaled(&mut chances[offset..], &self.chances, chance);
        }
        Self { lowest: self.lowest + other.lowest, chances }
    }

    fn negated(mut self) -> Self {
        self.chances.reverse();
        Self { lowest: -(self.lowest + (self.chances.len() - 1) as f64), ..self }
    }
}

impl Throw {
    fn parse(text: &str) -> Option<Self> {
        let number =
            |digits: &str| digits.parse::<u32>().ok().map(u64::from).filter(|&number| number <= 1 << 20);
        let (count, rest) = text.split_once('d')?;
        let (sides, rest) = rest.split_at(rest.find(|c: char| !c.is_ascii_digit()).unwrap_or(rest.len()));
        let (rule, amount) = rest.split_at(rest.find(|c: char| c.is_ascii_digit()).unwrap_or(rest.len()));
        let count = if count.is_empty() { 1 } else { number(count)? };
        let amount = if amount.is_empty() { 1 } else { number(amount)? };
        let kept = match rule {
            "" => count,
            "k" | "kh" | "kl" => amount,
            "dl" | "dh" => count.checked_sub(amount)?,
            _ => return None,
        };
        let throw = Self { count, sides: number(sides)?, kept, keeps_highest: !matches!(rule, "kl" | "dh") };
        (throw.sides > 0 && (1..=count).contains(&kept)).then_some(throw)
    }

    fn totals(&self) -> Result<Dice, String> {
        let sides = self.sides as usize;
        if self.kept == self.count {
            let die = Dice { lowest: 1.0, chances: vec![1.0 / sides as f64; sides] };
            return Ok((0..self.count).fold(Dice::constant(0.0), |total, _| total.plus(&die)));
        }
        if self.count > SORTED_DICE_MAX {
            return Err(format!("the highest or lowest can be kept of {SORTED_DICE_MAX} dice at most"));
        }
        let mut chances = self.highest_totals();
        if !self.keeps_highest {
            chances.reverse();
        }
        Ok(Dice { lowest: self.kept as f64, chances })
    }

    /// Goes down the faces, and asks at each how many of the remaining dice show it.
    fn highest_totals(&self) -> Vec<f64> {
        let [count, kept, sides] = [self.count, self.kept, self.sides].map(|number| number as usize);
        let none = vec![vec![0.0; kept * (sides - 1) + 1]; count + 1];
        let mut by_placed = none.clone();
        by_placed[0][0] = 1.0;
        for face in (0..sides).rev() {
            let before = std::mem::replace(&mut by_placed, none.clone());
            for (placed, totals) in before.iter().enumerate() {
                let mut chance = 1.0;
                for showing in 0..=count - placed {
                    let gain = face * showing.min(kept.saturating_sub(placed));
                    add_scaled(&mut by_placed[placed + showing][gain..], totals, chance);
                    chance *= (count - placed - showing) as f64 / ((showing + 1) * sides) as f64;
                }
            }
        }
        by_placed.swap_remove(count)
    }
}

fn add_scaled(sums: &mut [f64], values: &[f64], factor: f64) {
    sums.iter_mut().zip(values).for_each(|(sum, value)| *sum += factor * value);
}
