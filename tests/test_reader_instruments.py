"""Files as instruments and field solvers save them, and the remedies that messages offer."""

import io
import re
from unittest.mock import patch

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from openpyxl import Workbook

import bknn_helpers as bk
from bknn_helpers.io import source
from bknn_helpers.io.reader import read_scan

EQUATION = bk.Helmholtz(2)
U = np.array([3 + 4j, -2j])
POLAR_ROWS = "0,1,5,53.130102354\n1,0,2,-90"
RADIAN_ROWS = "0,1,5,0.927295218\n1,0,2,-1.570796327"
LEVEL_ROWS = "0,1,13.979400087,53.130102354\n1,0,6.020599913,-90"
PAIR_ROWS = "0,1,3,4\n1,0,0,-2"
COMSOL = "% Model,a.mph\n% Version,COMSOL 6.2\n% Length unit,m\n% "
HFSS = "Grid Output Min: [0mm 0mm 0mm] Max: [1mm 1mm 0mm] Grid Size: [1mm 1mm 0mm]"
FEKO_BLOCK = """
#Request Name: NearField1
#Frequency:   {:.8E}
#Coordinate System: Cartesian
#No. of Header Lines: 1
#      "X"     "Y"     "Z"     "Re(Ey)"     "Im(Ey)"
  0.0E+00  1.0E+00  0.0E+00  {}  4.0E+00
  1.0E+00  0.0E+00  0.0E+00  0.0E+00  -2.0E+00
"""
FEKO = "##File Type: Electric near field\n##File Format: 4\n** exported\n"


def read_text(text, equation=EQUATION, **options):
    return bk.read_problem(io.StringIO(text), equation, **options)


def create_workbook(sheets):
    workbook, stream = Workbook(), io.BytesIO()
    workbook.remove(workbook.active)
    for title, rows in sheets.items():
        sheet = workbook.create_sheet(title)
        for row in rows:
            sheet.append(row)
    workbook.save(stream)
    return io.BytesIO(stream.getvalue())


@pytest.mark.parametrize(
    ("text", "columns", "scale"),
    [
        (f"x,y,amplitude,phase\n{POLAR_ROWS}", None, 1),
        (f"x,y,amplitude,phase\n{POLAR_ROWS}", {"u": ("amplitude", "phase")}, 1),
        (f"x,y,amplitude,phase\n{POLAR_ROWS}", {"u": "amplitude"}, 1),
        (f"x,y,u,phase_deg\n{POLAR_ROWS}", None, 1),
        (f"x,y,|u| (Pa),Phase(°)\n{POLAR_ROWS}", None, 1),
        (f"x,y,Mag,Angle\n{POLAR_ROWS}", None, 1),
        (f"x,y,Mag,Ang\n{POLAR_ROWS}", None, 1),
        (f"# gain 20 dB\nx,y,mag,phi\n{POLAR_ROWS}", None, 1),
        (f"x,y,LogMag,Phase\n{LEVEL_ROWS}", None, 1),
        (f"x,y,Sound pressure level (dB),Phase\n{LEVEL_ROWS}", None, 2e-5),
        ("x,y,mag,phase (cycles)\n0,1,5,0.147583618\n1,0,2,-0.25", None, 1),
        (f"m,m,dB,deg\nx,y,mag,phase\n{LEVEL_ROWS}", None, 1),
        (f"x,y,u,\n,,Magnitude,Phase\nm,m,dB,deg\n{LEVEL_ROWS}", None, 1),
        (f"x,y,p_rms,p_phase\n{POLAR_ROWS}", {"u": "p"}, 1),
        (f"x,y,u_abs,u_arg [rad]\n{RADIAN_ROWS}", None, 1),
        (f"x,y,mag,phase\nm,m,V,rad\n{RADIAN_ROWS}", None, 1),
        (f"{COMSOL}x,y,abs(acpr.p_t) (Pa),arg(acpr.p_t) (rad)\n{RADIAN_ROWS}", None, 1),
        (f"x,y,Amp_dB,Phase_deg\n{LEVEL_ROWS}", None, 1),
        (f"x,y,dB(S21),ang_deg(S21)\n{LEVEL_ROWS}", {"u": "S21"}, 1),
        (f"x,y,u (dB SPL),u (deg)\n{LEVEL_ROWS}", None, 2e-5),
        (f"x,y,SPL (dB),phase\n{LEVEL_ROWS}", None, 2e-5),
        (f"x,y,u [dB re 1 uPa],phase\n{LEVEL_ROWS}", None, 1e-6),
        (f"x,y,u (dBµV/m),phase\n{LEVEL_ROWS}", None, 1e-6),
        (f"x,y,u,\n,,Re,Im\n{PAIR_ROWS}", None, 1),
        (f"x,y,u_re,im\n{PAIR_ROWS}", None, 1),
        ("x,y,u_re,u_im,u_abs,phase\n0,1,3,4,5,53\n1,0,0,-2,2,-90", None, 1),
        (FEKO + FEKO_BLOCK.format(1e9, 3), None, 1),
        (f'{HFSS}\nX, Y, Z, Complex data "Hx"\n0 1 0 3 4\n1 0 0 0 -2', None, 1),
        (
            f'{HFSS}\nX, Y, Z, Complex Vector data "<Ex,Ey,Ez>"\n'
            "0 1 0 9 9 3 4 9 9\n1 0 0 9 9 0 -2 9 9",
            {"u": "Ey"},
            1,
        ),
        (
            f"  x [m]  y [m]  z [m]  ExRe [V/m]  EyRe [V/m]  ExIm [V/m]  EyIm [V/m]\n{'-' * 70}\n"
            "0 1 0 3 9 4 9\n1 0 0 0 9 -2 9",
            {"u": "Ex"},
            1,
        ),
    ],
)
def test_parts_are_combined_into_complex_values(text, columns, scale):
    problem = read_text(text, columns=columns)
    assert_allclose(problem.u, scale * U, rtol=1e-7)
    assert_allclose(problem.points[:, :2], [[0, 1], [1, 0]])


def test_each_magnitude_takes_the_phase_that_follows_it():
    header = "x,y,nx,ny,u_mag,phase (deg),dudn_mag,phase (deg)"
    problem = read_text(f"{header}\n0,0,1,0,2,90,3,180")
    assert_allclose(problem.b, [2j, -3], atol=1e-12)


@pytest.mark.parametrize(
    "text",
    [
        "x,y,z,u\nmm,mm,mm,Pa\n10,0,5,1",
        "x;y;z;u\n[mm];[mm];[mm];[-]\n10;0;5;1",
        "# x y z u\n# mm mm mm Pa\n10 0 5 1",
        "# Coordinates in mm\nx,y,z,u\n10,0,5,1",
        "All dimensions are in millimetres\nx,y,z,u\n10,0,5,1",
        "X Location (mm),Y Location (mm),Z Location (mm),u\n10,0,5,1",
        "x in mm,y/mm,z_cm,u\n10,0,0.5,1",
        f'{HFSS} CS: "Global" Unit: "mm"\nX, Y, Z, Scalar data "ReEz"\n10 0 5 1',
        f'{HFSS}\nX, Y, Z, Scalar data "ReEz"\n0.01 0 0.005 1',
        "# Coordinates in the lab frame, in steps of 5 mm\nx,y,z,u\n0.01,0,0.005,1",
    ],
)
def test_positions_are_read_in_metres(text):
    problem = read_text(text)
    assert_allclose([*problem.points[0], *problem.u], [0.01, 0, 0.005, 1])


def test_a_third_axis_is_found_beside_mapped_ones():
    text = "Probe X,Probe Y,Probe Z,u\n1,2,3,4"
    assert read_text(text, columns={"x": "Probe X", "y": "Probe Y"}).points.tolist() == [[1, 2, 3]]


SWEEPS = {
    "COMSOL CSV": f"{COMSOL}x,y,p (Pa) @ freq=200, gap=2,p (Pa) @ freq=400, gap=2\n"
    "0,1,7,3+4i\n1,0,7,-2i",
    "COMSOL text": "% Version:  COMSOL 6\n% x  y  p (Pa) @ 1: freq=200  p (Pa) @ 2: freq=400\n"
    "0 1 7 3+4i\n1 0 7 -2i",
    "in the names": "x,y,u_re 0.2kHz,u_im 0.2kHz,u_re 0.4kHz,u_im 0.4kHz\n"
    "0,1,7,0,3,4\n1,0,7,0,0,-2",
    **{
        name: f"{name},x,y,u\n{low},0,1,7\n{high},0,1,3+4i\n{low},1,0,7\n{high},1,0,-2i"
        for name, low, high in [
            ("f_Hz", 200, 400),
            ("f/Hz", 200, 400),
            ("Frequency (kHz)", 0.2, 0.4),
            ("omega", 400 * np.pi, 800 * np.pi),
            ("k", 1, 2),
            ("wavelength", 2 * np.pi, np.pi),
        ]
    },
    "blocks": "Frequency: 200 Hz\nx,y,u\n0,1,7\n1,0,7\n\n400 Hz\nx,y,u\n0,1,3+4i\n1,0,-2i",
    "comments": "x,y,u\n# f = 200 Hz\n0,1,7\n1,0,7\n# f = 400 Hz\n0,1,3+4i\n1,0,-2i",
    "FEKO": FEKO + FEKO_BLOCK.format(200, 7) + FEKO_BLOCK.format(400, 3),
}


@pytest.mark.parametrize("name", SWEEPS)
def test_a_sweep_is_listed_and_read_at_one_frequency_or_at_all(name):
    with pytest.raises(ValueError, match=r"several frequencies: (200, 400|k = 1, 2).*read_sweep"):
        read_text(SWEEPS[name])
    assert_allclose(read_text(SWEEPS[name], frequency=400).u, U)
    problems = bk.read_sweep(io.StringIO(SWEEPS[name]), wave_speed=400 * np.pi)
    assert_allclose(list(problems), [200, 400])
    assert_allclose([each.equation.k for each in problems.values()], [1, 2])
    assert_allclose(problems[400].u, U)
    assert problems[200].u[0].real == 7
    with pytest.raises(ValueError, match="does not hold frequency=300"):
        read_text(SWEEPS[name], bk.Helmholtz(1.5), frequency=300)


def test_a_comsol_column_is_chosen_by_its_full_name():
    assert_allclose(read_text(SWEEPS["COMSOL CSV"], columns={"u": "p (Pa) @ freq=400, gap=2"}).u, U)


def test_rows_without_a_frequency_belong_to_every_problem():
    problems = bk.read_sweep(io.StringIO("f_Hz,x,y,u\n1,0,0,5\n2,0,0,6\n,1,0,"), wave_speed=1)
    assert [each.hidden.tolist() for each in problems.values()] == [[False, True]] * 2


def test_frequencies_without_a_unit_are_questioned_if_hertz_is_absurd():
    text = f"{COMSOL}x,y,emw.Ez (V/m) @ freq=2,emw.Ez (V/m) @ freq=2.1\n0,0,1,2\n0.1,0,1,2"
    with pytest.raises(ValueError, match="frequency_unit"):
        bk.read_sweep(io.StringIO(text), 3e8)
    assert list(bk.read_sweep(io.StringIO(text), 3e8, frequency_unit="GHz")) == [2e9, 2.1e9]


REPEATED = "x,y,u,run\n0,1,3+4i,1\n1,0,-2i,1\n0,1,7,2\n1,0,7,2"


@pytest.mark.parametrize(
    ("text", "message", "options", "expected"),
    [
        (f"x,y,mag,phase\n{RADIAN_ROWS}", '"phase (rad)"', {"u": ("mag", "phase (rad)")}, U),
        ("x,y,mag,phase\n0,1,1,5", '"phase (deg)"', {"u": ("mag", "phase (deg)")}, 1j ** (1 / 18)),
        ("x,y,mag,phase\n0,1,-20,90", '"mag (dB)"', {"u": ("mag (dB)", "phase")}, 0.1j),
        ("x,y,u,phase\n0,1,-2,90", "its one name", {"u": "u"}, -2),
        ("x,y,u_re\n0,1,3", """{"u": 'u_re'}""", {"u": "u_re"}, 3),
        (f"x,y,u_re,u_i\n{PAIR_ROWS}", '("name", "name")', {"u": ("u_re", "u_i")}, U),
        (f"x,y,u_abs,t\n{POLAR_ROWS}", '("magnitude", "phase")', {"u": ("u_abs", "t")}, U),
        (f"x,y,p_re,p_im\n{PAIR_ROWS}", "without its Re or Im", {"u": "p"}, U),
        (f"x,y,p (dB),p (deg)\n{LEVEL_ROWS}", "a pair of names", {"u": ("p (dB)", "p (deg)")}, U),
        (f"x,y,u,U\n{PAIR_ROWS}", '{"u": "name"}', {"u": "U"}, [4, -2]),
        ("x,y,u,f (N)\n0,1,3,1\n1,0,2,5", '{"frequency": None}', {"frequency": None}, [3, 2]),
        (REPEATED, """{"repetition": 'run'}""", {"repetition": "run"}, [*U, 7, 7]),
        (
            "x,y,u\n0,1,3\nx,y,u\n0,1,4",
            """{"repetition": 'block'}""",
            {"repetition": "block"},
            [3, 4],
        ),
        (f"x,y,u,phi (deg)\n{POLAR_ROWS}", "('u', 'phi (deg)')", {"u": ("u", "phi (deg)")}, U),
        (f"x,y,u,phi (deg)\n{POLAR_ROWS}", """{"u": 'u'}""", {"u": "u"}, [5, 2]),
        (f"x,y,u,Im\n{PAIR_ROWS}", "('u', 'Im')", {"u": ("u", "Im")}, U),
        (f"x,y,Betrag,Winkel\n{POLAR_ROWS}", "phase (deg)", {"u": ("Betrag", "Winkel (deg)")}, U),
        (f"# in dB\nx,y,amp,phase\n{LEVEL_ROWS}", '"amp (dB)"', {"u": ("amp (dB)", "phase")}, U),
        (
            f"# gain in dB\nx,y,amp,phase\n{POLAR_ROWS}",
            '"amp (linear)"',
            {"u": ("amp (linear)", "phase")},
            U,
        ),
        (
            "# unwrapped\nx,y,amp,phase\n0,1,5,7.210480525\n1,0,2,-1.570796327",
            '"phase (rad)"',
            {"u": ("amp", "phase (rad)")},
            U,
        ),
        ("a,b,u\n0,1,3", '{"x": "...", "y": "..."}', {"x": "a", "y": "b"}, 3),
        ("x,y,p,nx,ny,dudn\n0,1,2.5,0,1,3", "None if it was not measured", {"u": None}, 3),
        ("x,y,u,nx,ny,dp/dn\n0,1,2,0,1,3", '{"dudn": "name"}', {"dudn": "dp/dn"}, [2, 3]),
        ("x_mm,y_mm,nx,ny,dudn\n1,1,0,1,2", '"dudn (1/mm)"', {"dudn": "dudn (1/mm)"}, 2000),
    ],
)
def test_the_remedy_in_a_message_gives_the_right_values(text, message, options, expected):
    with pytest.raises(ValueError, match=re.escape(message)):
        read_text(text)
    assert_allclose(read_text(text, columns=options).b, expected, rtol=1e-7, atol=1e-12)


@pytest.mark.parametrize(
    ("text", "message", "old", "new", "expected"),
    [
        ("x,y,amplitude\n0,1,3", "rename it u", "amplitude", "u", 3),
        ("1,000 Hz\nx,y,u\n0,1,3\n1,000 Hz\n1,1,4", "Remove the comma", "1,000", "1000", [3, 4]),
        ("x,y,u\n0,1,3 Pa", "Move a unit to the header", "u\n0,1,3 Pa", "u (Pa)\n0,1,3", 3),
        ("x,y,u,u\n0,1,3,4", "rename one", "u,u", "u,v", 3),
        ('x,y,u\n1,0,"1,500"', "add a final 0", "1,500", "1,5000", 1.5),
        ("x,y,u\n1,0,2\nend of scan", "put # before", "end", "# end", 2),
        ("x y u nx ny dudn\n0 1 2 0 1 3\n1 1 0 1 3", "write NaN", "1 1 0", "1 1 NaN 0", [2, 3, 3]),
        ("x,y,nx,ny,dudn (mm)\n1,1,0,1,2", "Add a slash", "(mm)", "(1/mm)", 2),
        ('x,y,u,c\n0,1,2,"a\n1,1,3,b', "remove that mark", '"', "", [2, 3]),
        ("id,x,y,u\na,0,1,2\n#2,1,1,3", "remove it from a label", "#", "", [2, 3]),
        (
            "x,y,u\n1,0,1\n0,1,2,5",
            "by semicolons",
            "x,y,u\n1,0,1\n0,1,",
            "x;y;u\n1;0;1\n0;1;",
            [1, 2.5],
        ),
    ],
)
def test_the_edit_in_a_message_gives_the_right_values(text, message, old, new, expected):
    with pytest.raises(ValueError, match=message):
        read_text(text)
    assert_allclose(read_text(text.replace(old, new)).b, expected)


def test_remedies_for_a_missing_unit_and_an_unnamed_frequency():
    text = '"x []","y [cm]","u"\n0.1,10,1'
    with pytest.raises(ValueError, match=re.escape("x has no unit")):
        read_text(text)
    assert_allclose(read_text(text, columns={"x": "x (m)"}).points, [[0.1, 0.1]])
    with pytest.raises(ValueError, match="states no frequency"):
        bk.read_sweep(io.StringIO(REPEATED), 1)
    assert_allclose(read_text(REPEATED, columns={"frequency": "run"}, frequency=1).u, U)


@pytest.mark.parametrize(
    ("text", "columns", "message"),
    [
        (f"{COMSOL}x,y,emw.normE (V/m) @ freq=2\n0,1,2", None, "phase is missing"),
        (f"{COMSOL}x,y,acpr.absp_t (Pa)\n0,1,2", None, "phase is missing"),
        (f"{COMSOL}x,y,acpr.Lp_t (dB)\n0,1,2", None, "a level alone"),
        (f'{HFSS}\nX, Y, Z, Scalar data "Mag_E"\n0 1 0 2', None, "phase is missing"),
        (
            f'{HFSS}\nX, Y, Z, Scalar data "CmplxPhase(ScalarZ(<Ex,Ey,Ez>))"\n0 1 0 2',
            None,
            "a phase",
        ),
        ("x,y,p_rms\n0,1,2", {"u": "p_rms"}, "phase is missing"),
        ("x,y,u [dB re 20 uPa]\n0,1,2", None, "a level alone"),
        ("x,y,u,phase (deg),nx,ny,dudn\n0,1,2,30,0,1,4", None, "a column for its phase"),
        ("x,y,u,v\n0,1,2,1i\n0,1,3,2i\n1,1,3,0.5+3i", None, "another 'v'"),
        ("x,y,mag,lag (deg)\n0,1,2,30", {"u": ("mag", "lag (deg)")}, "a negative"),
        ("f,x,y,u\n4,0,1,2\n4,1,1,3\n8,0,1,4\n,1,1,5", None, "line 5 has a measurement but no"),
        ("x,y,Amp_dB\n0,1,-2", None, "a level alone"),
        ("x,y,u_re,u_im,nx,ny,dudn_re\n0,1,2,3,0,1,4", None, "half of a complex pair"),
        ("x,y,u,nx,ny,dudn_re\n0,1,2+3i,0,1,4", {"dudn": "dudn_re"}, "half of a complex pair"),
        (f"x,y,p_re,p_im\n{PAIR_ROWS}", {"u": "p_re"}, "half of a complex pair"),
        (f"{COMSOL}x,y,p @ freq=1, a=1,p @ freq=1, a=2\n0,1,2,3", None, "may each hold u"),
        ('#Coordinate System: Spherical\n# "R" "Theta" "Phi" "Re(Er)"\n1 0 0 2', None, "Cartesian"),
        ("R,Theta,Phi,u\n1,0,0,2", {"x": "Theta", "y": "Phi"}, "Cartesian"),
    ],
)
def test_what_does_not_determine_the_field_is_refused(text, columns, message):
    with pytest.raises(ValueError, match=message):
        read_text(text, columns=columns)


@pytest.mark.parametrize(
    "text",
    [
        "i,j,k,x,y,u\n1,1,1,0,1,3\n1,1,2,1,0,4",
        "x,y,angle,u\n0,1,90,3\n1,0,0,4",
        "x,y,x_pos,theta (deg),u,level\n0,1,5,90,3,1\n1,0,5,0,4,2",
        "f,x,y,u\n1 kHz,0,1,3\n1 kHz,1,0,4",
        "id,x,y,u\n1,0,1,3\n2,0,1,4\n3,5,5,",
        "x,y,u\n0,1,3\n# second reading\n0,1,4",
    ],
)
def test_extra_columns_and_second_readings_leave_the_values_unchanged(text):
    assert read_text(text).b.tolist() == [3, 4]


@pytest.mark.parametrize(
    "text",
    [
        "f,x,y,u\n400,0,1,3\n,1,0,4\n800,0,1,5\n,1,0,6",
        "# freq_points = 2\nx,y,u\n# freq_kHz = 0.4\n0,1,3\n1,0,4\n# freq_kHz = 0.8\n0,1,5\n1,0,6",
        "f/kHz,x,y,u\n0.4,0,1,3\n0.4,1,0,4\n0.8,0,1,5\n0.8,1,0,6",
        ",,400 Hz,,800 Hz,\nx,y,Re,Im,Re,Im\n0,1,3,0,5,0\n1,0,4,0,6,0",
        "x,y,u_0p4kHz,u_0p8kHz\n0,1,3,5\n1,0,4,6",
        "Frequency in kHz: 0.4\nx,y,u\n0,1,3\n1,0,4\nFrequency in kHz: 0.8\n0,1,5\n1,0,6",
        f"{COMSOL}x y p @ 1: freq=400 Hz, d=2 mm p @ 2: freq=800 Hz, d=2 mm\n0 1 3 5\n1 0 4 6",
    ],
)
def test_merged_cells_and_units_inside_names_give_the_same_sweep(text):
    problems = bk.read_sweep(io.StringIO(text), 343)
    assert {f: each.b.tolist() for f, each in problems.items()} == {400: [3, 4], 800: [5, 6]}


def test_the_words_of_a_title_are_no_row_of_units():
    assert read_text("# in mm\nx y u\n1 2 3").points.tolist() == [[1, 2]]


def test_a_title_about_another_position_does_not_rescale_the_points():
    text = "# Source position in mm: 0 0\nx,y,u\n0,10,3"
    with pytest.raises(ValueError, match=re.escape('{"x": "x (mm)", "y": "y (mm)"}')):
        read_text(text)
    assert_allclose(read_text(text, columns={"x": "x (cm)", "y": "y (cm)"}).points, [[0, 0.1]])


ROWS = [["Scan of 3 May"], [], ["x", "y", "mag", "phase"], ["mm", "mm", "Pa", "deg"]]
ROWS += [[0, 1000, 5, 53.130102354], [1000, 0, "2", -90], [500, 500]]


def test_a_workbook_is_read_from_its_one_table():
    problem = bk.read_problem(create_workbook({"Notes": [["x"]], "Data": ROWS}), EQUATION)
    assert_allclose(problem.u, [*U, np.nan], atol=1e-9)
    assert_allclose(problem.points, [[0, 1], [1, 0], [0.5, 0.5]])


def test_several_sheets_are_chosen_by_title_or_by_frequency():
    other = [*ROWS[:4], [0, 0, 7, 90]]
    with pytest.raises(ValueError, match=r"'a', 'b' each hold a table.*sheet="):
        bk.read_problem(create_workbook({"a": other, "b": ROWS}), EQUATION)
    problem = bk.read_problem(create_workbook({"a": other, "b": ROWS}), EQUATION, sheet="b")
    assert_allclose(problem.b, U, atol=1e-9)
    problems = bk.read_sweep(create_workbook({"200 Hz": other, "400 Hz": ROWS}), 343)
    assert_allclose([*problems[200].b, *problems[400].b], [7j, *U], atol=1e-9)


def test_an_error_cell_of_a_workbook_is_refused_with_its_row():
    with pytest.raises(ValueError, match="line 8 has '#DIV/0!'"):
        bk.read_problem(create_workbook({"a": [*ROWS, [1, 1, "#DIV/0!", 0]]}), EQUATION)


def test_a_file_past_the_size_limit_is_refused_before_it_is_read(tmp_path):
    with (path := tmp_path / "large.csv").open("wb") as file:
        file.truncate(source.MAX_BYTE_COUNT + 1)
    with pytest.raises(ValueError, match="over 500 MB"):
        bk.read_problem(path, EQUATION)


def test_a_later_chunk_may_be_complex_or_invalid(monkeypatch):
    monkeypatch.setattr(source, "CHUNK_SIZE", 200)
    text = "x,y,u\n" + "".join(f"{i},0,1.5\n" for i in range(100))
    assert read_text(f"{text}0,1,2i").u[[0, -1]].tolist() == [1.5, 2j]
    with pytest.raises(ValueError, match="line 102 has 'oops'"):
        read_text(f"{text}0,1,oops")


CELLS = ["2.5", "-0.75", "", "NaN", "-", "1+2i", "1,5", "1.500", "inf", '"7.5"', "3 # c", "1_0"]
LINES = ["", "# note", "400 Hz", "400 Hz;;;", ";;;", "id;x;y;u", "a;1", 'b";1;2;3', '"a\nb";1;2;3']


@given(
    st.sampled_from(",;\t "),
    st.booleans(),
    st.sampled_from([f"a;7;7;{cell}" for cell in CELLS] + LINES),
    st.integers(1, 60),
)
def test_the_result_does_not_depend_on_the_chunks(delimiter, has_decimal_commas, line, index):
    lines = ["id;x;y;u", *(f"p{i};{i}.25;{i % 7};0.{i}" for i in range(60))]
    lines = [each.replace(".", ",") if has_decimal_commas else each for each in lines]
    text = "\n".join([*lines[:index], line, *lines[index:]]).replace(";", delimiter)

    def read_in_chunks(size):
        with patch.object(source, "CHUNK_SIZE", size):
            try:
                scan = read_scan(io.StringIO(text), EQUATION)
            except ValueError as error:
                return re.sub(r" and \d+ more", "", str(error))
        return scan.problem.points.tobytes(), scan.problem.u.tobytes(), scan.frequency

    assert read_in_chunks(150) == read_in_chunks(10_000)


@pytest.mark.parametrize("delimiter", [",", "\t", " "])
def test_a_large_table_is_read_exactly_and_its_faults_are_located(delimiter, monkeypatch):
    monkeypatch.setattr(source, "CHUNK_SIZE", 2000)
    values, file = np.random.default_rng(0).normal(size=(500, 3)), io.StringIO()
    values[7::9, 2] = np.nan
    np.savetxt(file, values, delimiter=delimiter, header=delimiter.join("xyu"))
    lines = file.getvalue().splitlines()
    problem = read_text("\r\n".join([*lines[:200], "# a pause", "", *lines[200:]]))
    np.testing.assert_array_equal(np.column_stack([problem.points, problem.u]), values)
    for cells, cause in [("1234", "more cells"), (["1", "2", "3e"], "'3e'"), ("1", "lacks")]:
        with pytest.raises(ValueError, match=f"line 301 .*{cause}"):
            read_text("\n".join([*lines[:300], delimiter.join(cells), *lines[300:]]))


@given(
    st.integers(0, 1000), st.sampled_from(",;\t"), st.booleans(), st.sampled_from(["deg", "rad"])
)
def test_polar_values_round_trip(seed, delimiter, is_level, unit):
    x, y, real, imaginary = np.random.default_rng(seed).normal(size=(4, 6))
    u, file = real + 1j * imaginary, io.StringIO()
    size = 20 * np.log10(abs(u)) if is_level else abs(u)
    header = delimiter.join(["x", "y", "u (dB)" if is_level else "|u|", f"phase [{unit}]"])
    values = np.column_stack([x, y, size, np.angle(u, deg=unit == "deg")])
    np.savetxt(file, values, delimiter=delimiter, header=header)
    assert_allclose(read_text(file.getvalue()).u, u)
