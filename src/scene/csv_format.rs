//! Sphere lists from spreadsheets and scripts.

use csv::{ReaderBuilder, StringRecord};

use super::number::NumberReader;
use super::plain_rows::{self, Layout};
use super::sphere::check_count;
use super::{Description, MAX_SPHERES, Material, Sphere, srgb};
use crate::files::{self, InputError};

const COLUMNS: [&str; 8] = ["x", "y", "z", "radius", "red", "green", "blue", "material"];
const RADIUS: usize = 3;
const RED: usize = 4;
const MATERIAL: usize = 7;
const DELIMITERS: [u8; 5] = *b",;\t| ";
/// How far down a header is looked for, past titles and comments.
const HEADER_SEARCH_LINES: usize = 200;

struct Header {
    line: usize,
    /// Where the header starts in the text.
    offset: usize,
    delimiter: u8,
    names: Vec<String>,
}

pub(super) fn parse(text: &str) -> Result<Description, InputError> {
    let header = find_header(text)?;
    let mut scene = Description::default();
    let positions = header.positions(&mut scene).map_err(|cause| InputError::at_line(header.line, cause))?;
    let body = &text[header.offset..];
    let plain = body.split_once('\n').zip(header.layout(&positions));
    match plain.and_then(|((_, rows), layout)| plain_rows::read(rows, &layout)) {
        Some(spheres) => scene.spheres = spheres,
        None => read_carefully(body, &header, &positions, &mut scene)?,
    }
    if scene.spheres.is_empty() {
        return Err(InputError::at_line(header.line, "no spheres follow the header"));
    }
    if positions[RED].is_some() {
        convert_byte_colors(&mut scene);
    }
    Ok(scene)
}

/// `body` starts with the header.
fn read_carefully(
    body: &str,
    header: &Header,
    positions: &[Option<usize>; 8],
    scene: &mut Description,
) -> Result<(), InputError> {
    let mut numbers = NumberReader::default();
    numbers.comma_separated = header.delimiter == b',';

    // The cheap count spares nearly every file the careful one.
    if body.bytes().filter(|byte| *byte == b'\n').count() > MAX_SPHERES {
        let is_row = |line: &&str| line.bytes().any(|byte| byte.is_ascii_digit()) && !line.starts_with('#');
        check_count(body.lines().skip(1).filter(is_row).count()).map_err(InputError::new)?;
    }
    let mut reader = builder(header.delimiter).has_headers(true).from_reader(body.as_bytes());
    let mut record = StringRecord::new();
    while reader.read_record(&mut record).map_err(|error| InputError::new(error.to_string()))? {
        let row = cells(&record, header.delimiter);
        let is_header_again = || row.iter().map(|cell| column_name(cell)).eq(header.names.iter().cloned());
        if row.iter().all(|cell| cell.is_empty()) {
            continue;
        }
        if is_comment(&row) {
            if row.len() == header.names.len() {
                scene.note("rows that start with # are left out as comments");
            }
            continue;
        }
        if scene.spheres.is_empty() && is_units(&row) {
            scene.note("a row without numbers under the header is taken for units, and left out");
            continue;
        }
        let added = read_sphere(&row, header.names.len(), positions, &mut numbers).and_then(|s| scene.add(s));
        if let Err(cause) = added
            && !is_header_again()
        {
            // A record's position is that of the blank lines before it.
            let (line, byte) =
                record.position().map_or((1, 0), |at| (at.line() as usize, at.byte() as usize));
            let blank_lines = body.bytes().skip(byte).take_while(|byte| *byte == b'\n').count();
            return Err(InputError::at_line(header.line + line - 1 + blank_lines, cause));
        }
    }
    Ok(())
}

fn builder(delimiter: u8) -> ReaderBuilder {
    let mut builder = ReaderBuilder::new();
    builder.delimiter(delimiter).flexible(true).has_headers(false);
    builder
}

fn cells(record: &StringRecord, delimiter: u8) -> Vec<&str> {
    // A quote after a space is not a CSV quote, but people mean it as one.
    let trimmed = record.iter().map(|cell| cell.trim().trim_matches('"').trim());
    trimmed.filter(|cell| delimiter != b' ' || !cell.is_empty()).collect()
}

/// A failed formula starts with the same sign: `#N/A`, `#DIV/0!`, or `###` in a narrow column.
fn is_comment(row: &[&str]) -> bool {
    let is_failed_formula = |rest: &str| {
        let is_code =
            rest.starts_with(char::is_uppercase) && !rest.contains(|c: char| c.is_lowercase() || c == ' ');
        (is_code || rest.starts_with("##")) && row[1..].iter().any(|cell| cell.contains(char::is_numeric))
    };
    row[0].strip_prefix('#').is_some_and(|rest| !is_failed_formula(rest))
}

fn is_units(row: &[&str]) -> bool {
    let is_value =
        |cell: &&str| cell.contains(char::is_numeric) || cell.starts_with('#') || cell.parse::<f32>().is_ok();
    !row.iter().any(is_value)
}

/// Drops letter case, a comment sign and a unit: `# Radius (mm)` is `radius`.
fn column_name(cell: &str) -> String {
    cell.trim_start_matches('#').split(['(', '[']).next().unwrap_or("").trim().to_lowercase()
}

/// The line and delimiter that give the most known column names.
fn find_header(text: &str) -> Result<Header, InputError> {
    let mut best: Option<(usize, Header)> = None;
    let mut offset = 0;
    for (line, content) in (1..).zip(text.split_inclusive('\n')).take(HEADER_SEARCH_LINES) {
        for delimiter in DELIMITERS {
            let Some(Ok(record)) = builder(delimiter).from_reader(content.as_bytes()).records().next() else {
                continue;
            };
            let names: Vec<String> = cells(&record, delimiter).into_iter().map(column_name).collect();
            let is_known =
                |name: &&String| COLUMNS.contains(&name.as_str()) || ["r", "g", "b"].contains(&name.as_str());
            let known = names.iter().filter(is_known).count();
            // A title that mentions the columns has other words too. Of equals the last is the header.
            let score = 1000 * known + 999 - (names.len() - known).min(999);
            let beats =
                |(top, leader): &(usize, Header)| score > *top || (score == *top && leader.line + 1 == line);
            if known >= 2 && best.as_ref().is_none_or(beats) {
                best = Some((score, Header { line, offset, delimiter, names }));
            }
        }
        offset += content.len();
    }
    best.map(|(_, header)| header).ok_or_else(|| {
        InputError::at_line(1, "no header found: a sphere list needs columns x, y, z and radius")
    })
}

impl Header {
    fn layout(&self, &[x, y, z, radius, red, green, blue, material]: &[Option<usize>; 8]) -> Option<Layout> {
        Some(Layout {
            delimiter: self.delimiter,
            cell_count: self.names.len(),
            center_radius: [x?, y?, z?, radius?],
            color: red.and_then(|red| Some([red, green?, blue?])),
            material,
        })
    }

    /// Where each of `COLUMNS` stands in a row.
    fn positions(&self, scene: &mut Description) -> Result<[Option<usize>; 8], String> {
        let has = |name: &str| self.names.iter().any(|given| given == name);
        let r_is_red = has("g") && has("b") && !has("red");
        let mut positions = [None; 8];
        let mut others = Vec::new();
        for (position, given) in self.names.iter().enumerate() {
            let name = match given.as_str() {
                "" => continue,
                "r" if r_is_red => "red",
                "r" => "radius",
                "g" => "green",
                "b" => "blue",
                name => name,
            };
            match COLUMNS.iter().position(|column| *column == name) {
                Some(column) if positions[column].is_some() => {
                    return Err(format!(
                        "two columns give `{name}`; name them `radius`, `red`, `green` and so on"
                    ));
                }
                Some(column) => positions[column] = Some(position),
                None => others.push(name),
            }
        }
        let missing: Vec<&str> =
            COLUMNS.into_iter().zip(positions).filter(|(_, at)| at.is_none()).map(|c| c.0).collect();
        if let Some(misspelt) = others.iter().find(|other| files::nearest(other, &missing).is_some()) {
            return Err(files::unknown("column", misspelt, &missing));
        }
        match others[..] {
            [] => {}
            [other] => scene.note(format!("the column `{other:.60}` is not used")),
            _ => scene.note(format!("{} columns are not used: {:.200}", others.len(), others.join(", "))),
        }
        let has_color = positions[RED..MATERIAL].iter().any(Option::is_some);
        let needed = &COLUMNS[..if has_color { MATERIAL } else { RED }];
        match needed.iter().find(|column| missing.contains(column)) {
            Some(&"radius") if has("r") => Err("no `radius` column: beside `g` and `b`, `r` is red".into()),
            Some(column) => Err(format!("the header has no `{column}` column")),
            None => Ok(positions),
        }
    }
}

fn read_sphere(
    row: &[&str],
    header_width: usize,
    positions: &[Option<usize>; 8],
    numbers: &mut NumberReader,
) -> Result<Sphere, String> {
    if row.iter().skip(header_width).any(|cell| !cell.is_empty()) {
        return Err(format!(
            "{} cells under a header of {header_width}; decimal commas need semicolons between the cells",
            row.len()
        ));
    }
    let cell =
        |column: usize| positions[column].and_then(|at| row.get(at).copied()).filter(|c| !c.is_empty());
    let mut number = |column: usize| match cell(column) {
        Some(written) => {
            numbers.read(written).map_err(|cause| format!("column `{}`: {cause}", COLUMNS[column]))
        }
        None => Err(format!("column `{}` is empty", COLUMNS[column])),
    };
    let (center, radius) = ([number(0)?, number(1)?, number(2)?], number(RADIUS)?);
    let color = match (RED..MATERIAL).any(|column| cell(column).is_some()) {
        true => [number(RED)?, number(RED + 1)?, number(RED + 2)?],
        false => Sphere::DEFAULT_COLOR,
    };
    Ok(Sphere::new(center, radius, color, cell(MATERIAL).map_or(Ok(Material::Diffuse), Material::named)?))
}

/// Whole numbers up to 255 can only be meant as 8-bit sRGB.
fn convert_byte_colors(scene: &mut Description) {
    let is_given = |sphere: &Sphere| sphere.color != Sphere::DEFAULT_COLOR;
    let channels = || scene.spheres.iter().filter(|sphere| is_given(sphere)).flat_map(|sphere| sphere.color);
    if channels().any(|level| level > 1.0) && channels().all(|level| level <= 255.0 && level.fract() == 0.0) {
        for sphere in scene.spheres.iter_mut().filter(|sphere| is_given(sphere)) {
            sphere.color = sphere.color.map(|level| srgb::LEVELS[level as usize]);
        }
        scene.note("the colours run up to 255, so they are read as 8-bit sRGB");
    }
}
