import io

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

import bknn_helpers as bk

EQUATION, nan = bk.Helmholtz(2), np.nan
COMMA_SEPARATED = "x,y,u,nx,ny,dudn\n0.5,1.25,0.75,1,0,-2.5\n-1.5,2.5,0.25,,,\n2.5,-0.5,,0.6,0.8,\n"
SPACE_SEPARATED = (
    "x y u nx ny dudn\n0.5 1.25 0.75 1 0 -2.5\n-1.5 2.5 0.25 NaN NaN NaN\n2.5 -0.5 nan .6 .8 nan"
)
DECIMAL_COMMA = COMMA_SEPARATED.replace(",", ";").replace(".", ",")


def read_text(text, **options):
    return bk.read_problem(io.StringIO(text), EQUATION, **options)


def format_comsol_export(header, *rows, unit="m", delimiter=","):
    lines = [
        "Model,box.mph",
        "Version,COMSOL 6.1",
        "Dimension,2",
        "Nodes,99",
        f"Length unit,{unit}",
    ]
    lines = [line.replace(",", delimiter if delimiter == "," else ":   ") for line in lines]
    return "\n".join([*(f"% {line}" for line in [*lines, header]), *rows])


@pytest.mark.parametrize(
    "content",
    [
        COMMA_SEPARATED,
        SPACE_SEPARATED,
        DECIMAL_COMMA,
        DECIMAL_COMMA.replace(";", "\t"),
        SPACE_SEPARATED.replace(".6", "0.6")
        .replace(".8", "0.8")
        .replace(".", ",")
        .replace(" ", "   "),
        COMMA_SEPARATED.upper().replace(",", " , "),
        COMMA_SEPARATED.replace("\n", "\r\n\r\n,,,,,\r\n"),
        COMMA_SEPARATED.replace("\n", ",\n").replace("dudn,", "dudn"),
        COMMA_SEPARATED.replace(",,,", ",#N/A,NA,-").replace("-", "−", 1).replace("0.8,", "0.8"),
        "Scan of x, y and u\n\nsep=,\n# 12, 13\n"
        + COMMA_SEPARATED.replace("\n2.5", "\n# moved\n2.5"),
        "# " + SPACE_SEPARATED.replace(" ", ",", 5),
        "# " + COMMA_SEPARATED.replace(",", " ", 5),
        'Note,dU/dn,N_Y,n x,U (Pa),Y,X\n"a,\nb",-2.5,0,1,.75,1.25,.5\n'
        ",,,,.25,2.5,-1.5\nc,,.8,.6,,-.5,2.5",
        *(("# 20 °C\n" + DECIMAL_COMMA).encode(name) for name in ("utf-8-sig", "utf-16", "cp1252")),
    ],
)
def test_table_is_parsed_identically_in_every_format(content, tmp_path):
    path = tmp_path / "scan.csv"
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    problem = bk.read_problem(path, EQUATION)
    assert_array_equal(problem.points, [[0.5, 1.25], [-1.5, 2.5], [2.5, -0.5]])
    assert_array_equal(problem.u, [0.75, 0.25, nan])
    assert_array_equal(problem.dudn, [-2.5, nan, nan])
    assert_allclose(problem.normals, [[1, 0], [nan, nan], [0.6, 0.8]])


@pytest.mark.parametrize(
    ("text", "columns"),
    [
        ("x,y,u\n0,1,1.5-2i\n1,0,3", None),
        ("x;y;u\n0;1;1,5 - 2i\n1;0;3+0i", None),
        ("x y u\n0 1 (1.5-2j)\n1 0 (3+0j)", None),
        ("# Columns: x y u\n( 0.0 +0.0j) ( 1.0 +0.0j) ( 1.5 -2.0j)\n1 0 3 # ok", None),
        ("x,y,Im(u),Re(u)\n0,1,-2,1.5\n1,0,0,3", None),
        ("x,y,u_real,u_imag\n0,1,1.5,-2\n1,0,3,0", None),
        ("x,y,p_im,p_re\n0,1,-2,1.5\n1,0,0,3", {"u": "p"}),
        ("a,b,c,d\n0,1,-2,1.5\n1,0,0,3", {"x": "a", "y": "b", "u": ("d", "c")}),
        (format_comsol_export("x,y,p (Pa) @ freq=50", "0,1,1.5-2i", "1,0,3"), None),
        (
            format_comsol_export(
                "X  Y  real(p) (Pa)  imag(p) (Pa)", "0 1 1.5 -2", "1 0 3 0", delimiter=" "
            ),
            None,
        ),
        (
            format_comsol_export(
                "x y p (Pa) @ f=1 p (Pa) @ f=2", "0 1 7 1.5-2i", "1 0 7 3", delimiter=" "
            ),
            {"u": "p (Pa) @ f=2"},
        ),
    ],
)
def test_complex_values_are_parsed(text, columns):
    assert_array_equal(read_text(text, columns=columns).u, [1.5 - 2j, 3])


@given(st.integers(0, 1000), st.sampled_from(",;\t "), st.sampled_from([2, 3]), st.booleans())
def test_numpy_and_pandas_output_round_trips_exactly(seed, delimiter, dimension, use_pandas):
    rng = np.random.default_rng(seed)
    table = rng.normal(size=(5, dimension + 1)) * 10.0 ** rng.integers(-9, 9)
    table[2, -1], names, file = nan, [*"xyz"[:dimension], "u"], io.StringIO()
    if use_pandas:
        pd.DataFrame(table, columns=names).to_csv(file, sep=delimiter.replace(" ", ","))
    else:
        np.savetxt(file, table, delimiter=delimiter, header=" ".join(names))
    problem = read_text(file.getvalue())
    assert_array_equal(np.column_stack([problem.points, problem.u]), table)


def test_lengths_are_converted_to_metres():
    problem = read_text(
        format_comsol_export(
            "x,y,u (Pa),nx,ny,dudn (Pa/m)", "10,20,1,0,1,5", "0,0,NaN,,,", unit="mm"
        )
    )
    assert_allclose(problem.points, [[0.01, 0.02], [0, 0]])
    assert_allclose(problem.dudn, [5, nan])
    assert "2 nodes: u measured at 1, dudn at 1, nothing at 1" in repr(problem)
    assert_allclose(
        read_text("Units: mm\nu;x;y\n1,5;1;0\n#NV;0;2").points, [[0.001, 0], [0, 0.002]]
    )
    problem = read_text("x [cm],y_mm,nx,ny,dudn (Pa/mm)\n1,20,0,1,5")
    assert_allclose([*problem.points[0], *problem.dudn], [0.01, 0.02, 5000])


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "empty"),
        ("PK\x03\x04\0\0", "not text"),
        ("1,2,3\n4,5,6", "no line names the columns x and y"),
        ("x,y,u\n", "no numbers follow the header in line 1"),
        ("x,y,p,q\n0,1,2,3", "among 'p', 'q'.*columns="),
        ("x,y,p,nx,ny,dudn\n0,1,2.5,0,1,3", "no column is called u"),
        ("x,y,u,nx,ny,dp/dn\n0,1,2.5,0,1,3", "no column is called dudn"),
        (format_comsol_export("x,y,p @ f=1,p @ f=2", "0,1,2,3"), "several frequencies: 1, 2"),
        ("x,y,u,U\n0,1,2,3", "'u', 'U' may each hold u"),
        ("x,y,u_im\n0,1,2", "half of a complex pair"),
        ("x,y,u\n0,1,2\n\n1,1,2..5", r"line 4 has '2\.\.5' in column 'u'"),
        ("x,y,u\n0,1,2\n1,1,#DIV/0!", "line 3"),
        ("x,y,u\n0,1,2\n1,,2", "line 3 lacks a coordinate"),
        ("x,y,u\n0,1,2\n1,1,2,5", "line 3 has more cells"),
        ("x y u nx ny dudn\n0 1 2 0 1 3\n1 1 0 1 3", "line 3 has fewer cells"),
        ("x;y;u\n0;1;2,5\n1;1.000,5;2,5", "line 3.*thousands"),
        ("x,y,u,dudn\n0,1,2,3", "line 2 has dudn but no normal"),
        ("x,y,u_re,u_im\n0,1,2,", "line 2 has only one of"),
        ("x,y,u\n0,1,2\n1i,1,2", "line 3 has a complex value under 'x'"),
        ("x,y,u,nx,ny,nz\n0,1,2,0,0,1", "nz but no z"),
        ("x (deg),y,u\n0,1,2", "'deg'"),
        ("x (mm),y (mm),nx,ny,dudn\n0,1,0,1,2", "per mm or per metre"),
        ("x (m),y (m),nx,ny,dudn (mm)\n0,1,0,1,2", "its unit is a length"),
        ('x,y,u,note\n1,0,1,a\n0,1,2,"\n-1,0,3,"\n0,-1,4,b', "line 3 has a quotation mark"),
        ("x,y,u\n1,0,1\n#####,1,2", "line 3 has '#####'"),
        ("x\t\ty\t\tu\n1\t\t0\t\t1.5\n0.7\t0.7\t2.5", "line 3 has fewer cells"),
        ("x,y,u_re,u_i\n1,0,1,2", "'u_i' may hold a part of u"),
        ("x,y,u,phase\n1,0,1,2", "degrees or in radians"),
        ("x,y,u (dB)\n1,0,1", "a level"),
        (format_comsol_export("x,y,abs(p) (Pa)", "0,1,2"), "a magnitude"),
        ("x,y,u\n1 mm,0,1\n2,0,1", "Move a unit to the header"),
        ("x,y,u (Pa),nx,ny,dudn (kPa/m)\n1,0,1,0,1,2", "units of .* differ"),
        ('x,y,u\n1,0,"1,500"\n0,1,950', "line 2.*in the thousands"),
        ("# x y u\n1 0 1\n# x y dudn\n1 0 7", "line 3 seems to start a second table"),
        ("freq,x,y,u\n10,1,0,1\n20,1,0,2", "several frequencies"),
        ("id,x,y,u\na,0,1,2\n#2,1,1,2", "line 3 may be a comment"),
        ('x,y,u,note\n0,1,2,a\n1,1,2,"open\n2,1,2,b', "line 3.*quotation"),
    ],
)
def test_ambiguous_or_invalid_table_is_rejected_with_the_filename(text, message, tmp_path):
    (tmp_path / "scan.csv").write_text(text)
    with pytest.raises(ValueError, match=f"scan.csv: .*{message}"):
        bk.read_problem(tmp_path / "scan.csv", EQUATION)


@pytest.mark.parametrize(
    ("columns", "message"),
    [
        ({"u": "q"}, "'q' for u, but the header has"),
        ({"p": "u"}, "the key 'p'"),
        (["u"], "dictionary"),
    ],
)
def test_invalid_column_mapping_is_rejected(columns, message):
    with pytest.raises(ValueError, match=message):
        read_text(COMMA_SEPARATED, columns=columns)


def test_column_mapped_to_none_is_omitted():
    assert not read_text(COMMA_SEPARATED, columns={"u": None}).has_u.any()
