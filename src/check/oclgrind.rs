//! Reads what Oclgrind reports on its standard error.

pub(super) const ABSENT: &str = "Races, divergent barriers, misaligned accesses and uninitialised values were not watched for, \
    and stray accesses only near the buffers: that needs Oclgrind among the devices (on Debian or Ubuntu, install `oclgrind`).";

#[derive(Clone, Debug, PartialEq)]
pub(super) struct Complaint {
    pub(super) headline: String,
    /// The instruction that it is about.
    pub(super) instruction: String,
    /// In the joined source. A race has two.
    pub(super) lines: Vec<u32>,
    /// The work-item's global id.
    pub(super) item: Option<[usize; 2]>,
}

impl Complaint {
    /// Oclgrind itself could not go on.
    pub(super) fn is_fatal(&self) -> bool {
        self.headline.contains("FATAL")
    }
}

/// A report is a line at the margin, followed by indented ones.
pub(super) fn complaints(text: &str) -> Vec<Complaint> {
    let mut found: Vec<Complaint> = Vec::new();
    let (mut headline, mut previous) = (String::new(), "");
    for line in text.lines() {
        if !line.starts_with('\t') {
            let is_continued = headline.contains("FATAL") && !line.is_empty();
            headline = if is_continued { format!("FATAL: {line}") } else { line.into() };
            continue;
        }
        if !headline.is_empty() {
            let text = std::mem::take(&mut headline);
            let plain = text.split(" address 0x").next().unwrap_or("").into();
            found.push(Complaint {
                headline: plain,
                instruction: String::new(),
                lines: Vec::new(),
                item: None,
            });
        }
        let Some(complaint) = found.last_mut() else { continue };
        let numbers_after = |mark: &str| {
            line.split_once(mark)
                .into_iter()
                .flat_map(|(_, rest)| {
                    rest.split([',', ' ', ')']).map_while(|number| number.parse::<usize>().ok())
                })
                .collect::<Vec<_>>()
        };
        if let [x, y, ..] = numbers_after("Global(")[..] {
            complaint.item.get_or_insert([x, y]);
        }
        if let Some(number) = numbers_after("At line ").first() {
            complaint.lines.push(*number as u32);
            complaint.instruction = previous.trim().into();
        }
        previous = line;
    }
    found
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_race_names_both_its_lines() {
        let report = "\nRead-write data race at local memory address 0x1000\n\tKernel: k\n\t\n\tFirst entity:  Global(3,4,0) Local(0,4,0)\n\
                      \t  %0 = load i32\n\tAt line 8 (column 5) of input.cl:\n\t  a = t[1];\n\t\n\tSecond entity: Global(7,3,0)\n\
                      \t  store i32 %1\n\tAt line 7 (column 1) of input.cl:\n\n\nOclgrind: 1 errors generated\n";
        let headline = "Read-write data race at local memory".into();
        assert_eq!(
            complaints(report),
            [Complaint {
                headline,
                instruction: "store i32 %1".into(),
                lines: vec![8, 7],
                item: Some([3, 4])
            }]
        );
    }
}
