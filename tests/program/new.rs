//! `ferine new`: what it makes of alignments and dates as people save them, and that its files run.

use crate::support::{Folder, assert_close};

const ROWS: [&str; 3] = ["ACGTACGTAC-T", "ACGTACGAACGT", "ACCTRCGAACG?"];

fn fasta(names: [&str; 3]) -> String {
    names.iter().zip(ROWS).map(|(name, row)| format!(">{name}\n{row}\n")).collect()
}

fn folder(alignment: impl AsRef<[u8]>, table: impl AsRef<[u8]>) -> Folder {
    let folder = Folder::with("");
    folder.write("in.fa", alignment);
    folder.write("dates", table);
    folder
}

fn written(alignment: impl AsRef<[u8]>, table: impl AsRef<[u8]>, options: &str) -> String {
    let folder = folder(alignment, table);
    folder.succeed(&format!("new in.fa -o out.xml {options}"));
    folder.read("out.xml")
}

#[track_caller]
fn assert_dates(xml: &str, expected: [f64; 3]) {
    let values = xml.split("<date value=\"").skip(1).map(|rest| rest.split('"').next().unwrap().parse().unwrap());
    let values: Vec<f64> = values.collect();
    assert!(values.len() == 3 && values.iter().zip(expected).all(|(a, b)| (a - b).abs() < 1e-9), "{values:?}");
}

#[track_caller]
fn assert_refused(alignment: &str, table: &str, options: &str, expected: &str) {
    let message = folder(alignment, table).refuse(&format!("new in.fa -o out.xml {options}"));
    assert!(message.contains(expected), "{message}");
}

fn utf16(text: &str) -> Vec<u8> {
    format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect()
}

/// 1 February 2019, 31 December 2020 (a leap year) and 2 January 2021.
const DAYS: [f64; 3] = [2019.0 + 31.0 / 365.0, 2020.0 + 365.0 / 366.0, 2021.0 + 1.0 / 365.0];

#[test]
fn dates_are_found_in_names() {
    for (names, options, expected) in [
        (["A.Fiji.83.AJ2_1983", "A.Kiev.59.1979.M3_1979", "x_y_1947"], "", [1983.0, 1979.0, 1947.0]),
        (["2009_TV_7", "1999_Be_x_8", "2007_FM_9"], "", [2009.0, 1999.0, 2007.0]),
        (["a@2001.5", "b@2003", "c@2004,25"], "", [2001.5, 2003.0, 2004.25]),
        (["h/US/1/2019|EPI_1|2019-02-01", "h/UK/2/2020|EPI_2|2020-12-31", "h/NZ/3/2021|EPI_3|2021-01-02"], "", DAYS),
        (["a_2019_02_01_x", "b_c_2020_12_31_y", "d_2021_01_02_z"], "", DAYS),
        (["a/01/02/2019", "b/31/12/2020", "c/02/01/2021"], "", DAYS),
        (["a 1 Feb 2019", "b 31 Dec 2020", "c 2 Jan 2021"], "", DAYS),
        (["a|2019", "b|2020-XX-XX", "c|2021-02"], "", [2019.5, 2020.5, 2021.0 + 45.0 / 365.0]),
        (["a|2/1/2019", "b|1/1/2020", "c|1/2/2021"], "--date-order mdy", [DAYS[0], 2020.0, DAYS[2]]),
        (["a_1990_2001", "b_1991_2002", "c_1992_2003"], "--date-field -2", [1990.0, 1991.0, 1992.0]),
        (["t1_0.5", "t2_3", "t3_12.25"], "--date-field last", [0.5, 3.0, 12.25]),
        (["hCar1918", "h1Kiev1979", "sIowa1930"], "--date-separator letters", [1918.0, 1979.0, 1930.0]),
        (["a_0", "b_12500", "c_300.5"], "--ages", [0.0, 12500.0, 300.5]),
    ] {
        let xml = written(fasta(names), "", options);
        assert_dates(&xml, expected);
        assert_eq!(xml.contains("backwards"), options == "--ages");
    }
}

#[test]
fn doubtful_names_are_refused() {
    for (names, expected) in [
        (["a", "b", "c"], "found no dates in the names"),
        (["a1918", "b1979", "c1930"], "--date-separator letters"),
        (["a_2001", "b_x", "c_2003"], "in.fa:3: `b_x` has no date in"),
        (["a/2019/x|2019-02-01", "b/2020/x|?", "c/2021/x|2021-01-02"], "in.fa:3: `b/2020/x|?` has no date in"),
        (["a_1990_2001", "b_1991_2002", "c_1992_2003"], "choose one"),
        (["a|2/1/2019", "b|1/1/2020", "c|1/2/2021"], "add --date-order"),
        (["a|13/1/2019", "b|1/13/2020", "c|1/2/2021"], "in.fa:3: `1/13/2020`"),
        (["a_2001", "b_2002", "a_2001"], "in.fa:5: a second sequence named `a_2001`; the first is on line 1"),
        (["a_2001", "", "c_2003"], "in.fa:3: this sequence has no name"),
    ] {
        assert_refused(&fasta(names), "", "", expected);
    }
}

#[test]
fn tables_agree_however_they_are_saved() {
    let alignment = fasta(["a", "b x", "c|EPI_3"]);
    for table in [
        "a,2019-02-01\nb x,2020-12-31\nc|EPI_3,2021-01-02",
        "\u{feff}Samples of 2021\r\n\r\nName;Date\r\nEPI_3;2.1.2021\r\n;\r\n\"b x\";31.12.2020\r\na ; 1.2.2019\r\n",
        "a   1 Feb 2019\rb x   31 Dec 2020\rc 2 Jan 2021\r",
        "date_submitted\tstrain\tlength\tdate\n?\tz\tNA\t?\n2022-01-01\ta\t1701\t2019-02-01\n\
         2022-01-01\tb_x\t1701\t2020-12-31\n2022-01-01\tc\t1701\t2021-01-02\n",
        "id,year,month,day\na,2019,2,1\nb,2020,12,31\nc,2021,1,2\n",
    ] {
        assert_dates(&written(&alignment, table, "--dates dates"), DAYS);
        assert_dates(&written(&alignment, utf16(table.trim_start_matches('\u{feff}')), "--dates dates"), DAYS);
    }
    let numbers = "e\u{301}\t2.01925E+03\nb\t2,019.5\nc\t2.019,75";
    assert_dates(&written(fasta(["é", "b", "c"]), numbers, "--dates dates"), [2019.25, 2019.5, 2019.75]);
    let two = "id;one;two\na;2001,5;1990\nb;2002;1991\nc;2003,25;1992";
    assert_dates(&written(&alignment, two, "--dates dates --date-column One"), [2001.5, 2002.0, 2003.25]);
    assert_dates(&written(&alignment, two, "--dates dates --date-column 3"), [1990.0, 1991.0, 1992.0]);
}

#[test]
fn doubtful_tables_are_refused() {
    for (table, options, expected) in [
        ("a,2001\nc,2003", "", "in.fa:3: `b` has no row in dates"),
        ("x,2001\ny,2003", "", "no row has a sequence's name"),
        ("a,2001\n\n\nb,\nc,2003", "", "dates:4: `b` has no date"),
        ("a,2001\nb,2002-02-30\nc,2003", "", "dates:2: `2002-02-30`"),
        ("a,2001\nb,2002\nc,2003\nb,2004", "", "dates:4: `b` has the date `2004` here, and `2002` on line 2"),
        ("a,2001,5\nb,2002,25\nc,2003,5", "", "dates:1: `2001,5` can be one number or two cells"),
        ("a,2001\nb,98\nc,2003", "", "lacks its century"),
        ("a,43529\nb,43530\nc,43531", "", "too large for a year"),
        ("id,age\na,0\nb,100\nc,1800", "", "--ages"),
        ("id,submitted\na,2001\nb,2002\nc,2003", "", "found no sampling dates"),
        ("id,x,y\na,2001,1990\nb,2002,1991\nc,2003,1992", "", "can be in the columns `x`, `y`"),
        ("a;0\nb;12,500\nc;300", "--ages", "decimals or thousands"),
        ("a;0\nb;12.500\nc;300,5", "--ages", "decimals or thousands"),
        ("a;0\nb;-5\nc;300", "--ages", "negative"),
    ] {
        assert_refused(&fasta(["a", "b", "c"]), table, &format!("--dates dates {options}"), expected);
    }
}

#[test]
fn alignments_agree_however_they_are_saved() {
    let plain = fasta(["a_2001", "b's 2002", "c_2003"]);
    let expected = written(&plain, "", "--no-dates");
    let nexus = |format: &str, matrix: &str| {
        format!(
            "#nexus\n[a; comment]\nbegin DATA;\ndimensions ntax=3 nchar = 12;\nformat {format};\nmatrix\n{matrix};end;"
        )
    };
    for alignment in [
        "; a comment\r\n>a_2001 \r\nacgtac\r\n\r\ngtac-t\r\n> b's 2002\r\nACGTAC GAACGT\r\n>c_2003\r\nACCTRCGAACG?"
            .into(),
        nexus("datatype=dna", "a_2001\nACGTAC\nGTAC-T\n'b''s 2002' ACGTAC[6]GAACGT\nc_2003 ACCT{AG}CGAACG?\n"),
        nexus(
            "symbols=\"A C G T\" interleave matchchar=. gap=~ missing=X",
            "a_2001 ACGTAC\n\"b's 2002\" ......\nc_2003 ..C.R.\n\n[7]\na_2001 GTAC~T\n'b''s 2002' .A..G.\nc_2003 .A..Gx",
        ),
    ] {
        assert_eq!(written(&alignment, "", "--no-dates"), expected);
    }
    assert_eq!(written(utf16(&plain), "", "--no-dates"), expected);
    let sets = nexus("", &plain.replace('>', "").replace("'s ", "")) + "begin sets; charset x = 1-6; end;";
    assert!(
        folder(sets, "").succeed("new in.fa -o out.xml --no-dates").stderr.contains("`charset` commands are not used")
    );
}

#[test]
fn faulty_alignments_are_refused() {
    let nexus = |rest: &str| format!("#NEXUS\nbegin data; dimensions ntax=3 nchar=4;\n{rest}");
    for (alignment, expected) in [
        (String::new(), "no sequences"),
        ("3 4\na ACGT".into(), "in.fa:1: expected FASTA"),
        (">a\nACG\n>b\nACGT\n>c\nACGT".into(), "in.fa:1: `a` has 3 sites, and others have 4"),
        (">a\nAC\nG!\n".into(), "in.fa:3: `!` at site 4 of `a`"),
        (">a\nMKELIFQP\n".into(), "protein"),
        (">a\nAC\n>b\nAC".into(), "at least three"),
        (nexus("format datatype=protein;"), "in.fa:3: the data type is `protein`"),
        (nexus("format transpose;"), "`transpose` is not supported"),
        (nexus("matrix\na ACGT\nb AC"), "ends inside the matrix"),
        (nexus("matrix\na ACGT\nb ACG\nz_1 ACGT;"), "in.fa:5: `b` has 3 sites, and `nchar` is 4"),
        (nexus("matrix\na ACGT\nb ACGT;"), "2 sequences, and `ntax` is 3"),
        (nexus("matrix\na ACGT\nb ACGT\na ACGT;"), "in.fa:6: a second sequence"),
    ] {
        assert_refused(&alignment, "", "--no-dates", expected);
    }
    assert_refused(&fasta(["a_2001", "b_2002", "c_2003"]), "", "--tree-prior yule", "tips of one date");
}

#[test]
fn every_model_runs_and_moves_all_but_a_fixed_rate() {
    for (options, fixed) in [
        ("", None),
        ("--clock relaxed --codons 112 --substitution GTR --invariant --tree-prior exponential", None),
        ("--rate 0.01 --substitution tn93 --codons 123", Some(("clock.rate", 0.01))),
        ("--no-dates --substitution jc --gamma 1 --tree-prior yule", Some(("clock.rate", 1.0))),
        ("--no-dates --rate 0.01 --clock relaxed --tree-prior birth-death", Some(("ucld.mean", 0.01))),
    ] {
        let folder = folder(fasta(["a_2001", "b_2002", "c_2005"]), "");
        folder.succeed(&format!("new in.fa -o out.xml --chain-length 2e3 --log-every 100 {options}"));
        let messages = folder.succeed("-seed 1 -threads 1 out.xml").stderr;
        assert!(!messages.contains("warning"), "{messages}");
        for label in folder.rows("out.log")[0].split('\t') {
            let values = folder.column(label);
            match fixed.filter(|&(rate, _)| rate == label || label == "meanRate" && rate == "clock.rate") {
                Some((_, rate)) => values.iter().for_each(|&value| assert_close(value, rate)),
                None => assert!(values.len() == 21 && values.iter().any(|&value| value != values[0]), "{label}"),
            }
        }
    }
}

#[test]
fn marginal_likelihood_blocks_run_to_their_end() {
    for options in ["ss", "gss --substitution gtr --codons 112 --clock relaxed", "gss --no-dates --tree-prior yule"] {
        let folder =
            folder(fasta(["pathLikelihood", "CP3.gtr.rates", "c"]), "pathLikelihood 2001\nCP3.gtr.rates 2002\nc 2005");
        let dates = if options.contains("--no-dates") { "" } else { "--dates dates" };
        folder.succeed(&format!("new in.fa -o out.xml {dates} --chain-length 4000 --log-every 10 --path-steps 4 --marginal-likelihood {options}"));
        folder.succeed("-seed 1 -threads 1 out.xml");
        assert!(folder.read("out.mle.result.log").contains("stepping stone sampling"));
    }
}

#[test]
fn priors_follow_the_unit_of_time() {
    // With times a thousand times as long, the densities of two heights, a size and three rates change by 1000^0.
    let start = |names| {
        let folder = folder(fasta(names), "");
        folder.succeed("new in.fa -o out.xml --ages --clock relaxed --tree-prior exponential --chain-length 1");
        folder.succeed("-seed 1 -threads 1 out.xml");
        [folder.column("prior")[0], folder.column("likelihood")[0]]
    };
    let (short, long) = (start(["a_0", "b_1", "c_4"]), start(["a_0", "b_1000", "c_4000"]));
    assert!((short[0] - long[0]).abs() < 0.01 && (short[1] - long[1]).abs() < 1e-6, "{short:?} {long:?}");
}

#[test]
fn names_stay_text_and_apart_from_ids() {
    let folder = folder(fasta(["kappa", "taxa", "<a> & \"b\" -->"]), "");
    folder.succeed("new in.fa -o out.xml --no-dates --chain-length 100");
    folder.succeed("-seed 1 -threads 1 out.xml");
    assert_eq!(folder.column("kappa_").len(), 101);
    assert!(folder.read("out.trees").contains("'<a> & \"b\" -->'"));
}

#[test]
fn files_are_replaced_only_on_request() {
    let folder = folder(fasta(["a_2001", "b_2002", "c_2005"]), "");
    assert!(folder.refuse("new in.fa").contains("-overwrite"));
    assert!(folder.refuse("new in.fa -o ./in.fa --overwrite").contains("this is an input"));
    assert_eq!(folder.read("in.xml"), "");
    let told = folder.succeed("new in.fa --overwrite").stderr;
    assert!(told.contains("Dates from the last field of the names, split at `_`: 2001 to 2005."), "{told}");
    assert!(folder.read("in.xml").contains("fileName=\"in.log\""));
}

/// Parsimony holds the long branch at the foot of the ladder, where a strict clock gives it a far lower mode.
#[test]
fn the_warm_up_lifts_a_long_branch_above_the_root() {
    let folder = Folder::with("");
    let rung = |tree, tip| format!("({tree}:0.1,t{tip}:{:.1})", 0.3 + 0.1 * f64::from(tip));
    folder.write("t.nwk", (1..16).fold("(long:5,t0:0.3)".to_owned(), rung) + ";");
    folder.succeed("simulate g --tree t.nwk --plain-names --sites 2000 --rate 0.03 --seed 1");
    folder.succeed("new g.fasta --no-dates --rate 0.03");
    let after_the_start = |seed| {
        folder.succeed(&format!("-seed {seed} -overwrite --chain-length 20000 g.xml"));
        let rows = folder.rows("g.log");
        let column = rows[0].split('\t').position(|label| label == "likelihood").unwrap();
        Vec::from_iter(rows[2..].iter().map(|row| row.split('\t').nth(column).unwrap().parse::<f64>().unwrap()))
    };
    let values: Vec<_> = (1..=8).flat_map(after_the_start).collect();
    let best = values.iter().copied().fold(f64::MIN, f64::max);
    assert!(values.iter().all(|value| best - value < 50.0), "{values:?}");
}
