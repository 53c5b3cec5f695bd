import pytest

LONG = """Date,Zone,Flow,Temp,Quality
2024-01-01,North,1,10,good
2024-01-01,South,2,20,good
2024-01-02,North,3,30,fair
2024-01-02,South,4,40,good
"""
NESTED = """지역(1),지역(2),2020,2020,2021,2021
지역(1),지역(2),배출량<br>(A) (톤/일),인구<br>(B) (명),배출량<br>(A) (톤/일),인구<br>(B) (명)
가도,가도,30,300,33,330
가도,동구,10,100,11,110
가도,서구,20,200,22,220
나도,소계,5,50,-,-
나도,동구,5,50,-,-
"""
RDB = """# Data provided for site {site}
#    TS   parameter     Description
#    {ts}     00060     Discharge, cubic feet per second
#
agency_cd\tsite_no\tdatetime\ttz_cd\t{ts}_00060\t{ts}_00060_cd
5s\t15s\t20d\t6s\t14n\t10s
USGS\t{site}\t2023-11-05 01:00\tCDT\t10\tA
USGS\t{site}\t2023-11-05 01:00\tCST\tEqp\tP
USGS\t{site}\t2023-11-05 02:00\tCST\t30\tA:e
"""


def test_when_a_table_is_long_then_its_id_is_found(files):
    assert files.read(LONG).series == {
        "North / Flow": [1, 3],
        "North / Temp": [10, 30],
        "South / Flow": [2, 4],
        "South / Temp": [20, 40],
    }


def test_when_a_long_table_has_a_target_then_each_id_has_its_own_covariates(files):
    result = files.read(LONG, target="Flow")
    assert (result.series, result.covariates) == (
        {"North": [1, 3], "South": [2, 4]},
        {"Temp": [[10, 30], [20, 40]]},
    )
    result = files.read(LONG, target="Flow", only="south")
    assert (result.series, result.covariates) == ({"South": [2, 4]}, {"Temp": [[20, 40]]})
    assert 'Did you mean "South"' in files.refusal(LONG, target="Flow", only="Sout")


def test_when_columns_follow_the_nixtla_convention_then_only_y_is_a_series(files):
    result = files.read("unique_id,ds,y,price\n007,2024-01-01,1,5\n007,2024-01-02,2,6\n")
    assert (result.series, result.covariates) == ({"007": [1, 2]}, {"price": [[5, 6]]})


@pytest.mark.parametrize("header", ["Meter", "Pumpwerk"])
def test_when_ids_are_numbers_then_they_are_not_values(files, header):
    text = f"{header},Date,Flow\n7,2024-01-01,1\n8,2024-01-01,2\n7,2024-01-02,3\n8,2024-01-02,4\n"
    assert files.read(text).series == {"7": [1, 3], "8": [2, 4]}


def test_when_ids_never_share_a_time_then_they_are_still_apart(files):
    text = "Tag,Date,Value,Unit\nA,2024-01-01,1,l/s\nA,2024-01-02,2,l/s\n"
    text += "B,2024-01-03,3,bar\nB,2024-01-04,4,bar\n"
    result = files.read(text)
    assert result.series == {"A": [1, 2, None, None], "B": [None, None, 3, 4]}
    assert result.panel.units == ("l/s", "bar")


def test_when_an_id_is_written_once_above_its_rows_then_it_holds_for_them(files):
    text = "Zone,Date,Flow\nA,2024-01-01,1\n,2024-01-02,2\nB,2024-01-01,3\n,2024-01-02,4\n"
    assert files.read(text).series == {"A": [1, 2], "B": [3, 4]}


@pytest.mark.parametrize(("slip", "cause"), [("north", "spelled"), ("", "empty")])
def test_when_an_id_has_a_slip_then_the_row_is_named(files, slip, cause):
    message = files.refusal(LONG + f"2024-01-03,{slip},5,50,good\n")
    assert "row 6" in message and cause in message


def test_when_a_column_names_the_variable_then_target_chooses_among_its_entries(files):
    rows = [
        f"{site},{name},{year},{i + 10 * j + year % 2}"
        for i, site in enumerate("AB")
        for j, name in enumerate(["Use", "People"])
        for year in (2020, 2021)
    ]
    text = "\n".join(["Site,Measure,Year,Value", *rows])
    assert files.read(text).panel.ids == ("A / Use", "A / People", "B / Use", "B / People")
    result = files.read(text, target="use")
    assert (result.series, result.covariates) == (
        {"A": [0, 1], "B": [1, 2]},
        {"People": [[10, 11], [11, 12]]},
    )
    assert '--id "Site" --id "Measure"' in files.refusal(text, id="Site")


def test_when_years_are_columns_under_a_title_then_each_row_is_a_series(files):
    text = """"Source","Indicators",\n\n"Updated","2030-01-01",\n
"Country Name","Country Code","Indicator Name","2020","2021","2022",
"Aland","ALA","People","2000","2010","",
"Borduria, Rep.","BOR","People","","7","",
"Nowhere","NOW","People","","","",
"""
    result = files.read(text)
    assert result.series == {"Aland": [2000, 2010], "Borduria, Rep.": [None, 7], "Nowhere": [None, None]}
    assert files.read(text, id="country code").panel.ids == ("ALA", "BOR", "NOW")


def test_when_years_are_columns_then_labels_may_come_last_and_totals_are_skipped(files):
    text = "2020,2021,Sum,Region\n1,2,3,A\n3,4,7,B\n4,6,10,Total\n"
    assert files.read(text).series == {"A": [1, 2], "B": [3, 4]}
    assert files.read(text, only="Total").values == [4, 6]


def test_when_months_or_hours_run_across_then_they_continue_each_row(files):
    months = "Year,Jan,Feb,Mar,Apr,May,Jun,Jul,Aug,Sep,Oct,Nov,Dec,Total\n"
    result = files.read(
        months + "".join(f"{2020 + i},{','.join(map(str, range(12 * i, 12 * i + 13)))}\n" for i in (0, 1))
    )
    assert (result.step, result.values) == ("1 month", [*range(24)])
    result = files.read("Meter,Date,00:00,06:00,12:00,18:00\nA,2024-01-01,1,2,3,4\nB,2024-01-01,5,6,7,8\n")
    assert (result.step, result.series) == ("6 hours", {"A": [1, 2, 3, 4], "B": [5, 6, 7, 8]})


def test_when_a_constant_column_is_named_like_a_place_then_it_is_still_a_series(files):
    text = "Date,Plant,Site ID,Open\n2024-01-01,0,17,TRUE\n2024-01-02,0,17,FALSE\n"
    assert files.read(text).series == {"Plant": [0, 0], "Open": [1, 0]}


def test_when_years_run_backwards_with_flags_then_they_are_sorted(files):
    text = "freq,unit,geo\\TIME_PERIOD\t2021 \t2020 \nA,M3,AT\t1.5 e\t: \nA,M3,BE\t: c\t4 bp\n"
    assert files.read(text).series == {"A,M3,AT": [None, 1.5], "A,M3,BE": [4, None]}


def test_when_a_sheet_has_flags_between_years_and_footnotes_then_only_series_are_read(files):
    rows = [
        ["Dataset:", "Water use"],
        [],
        ["TIME", "2020", None, "2021", None],
        ["GEO (Labels)"],
        ["Aland", 1, "e", 2],
        ["Borduria", ":", None, 4, "p"],
        [],
        ["Special value"],
        [":", "not available"],
    ]
    assert files.read(files.workbook(s=rows)).series == {"Aland": [1, 2], "Borduria": [None, 4]}


def test_when_two_header_rows_and_two_ids_then_variables_and_ids_are_joined(files):
    result = files.read(files.text(NESTED, "cp949"), target="배출량")
    assert result.panel.ids == ("가도 / 가도", "가도 / 동구", "가도 / 서구", "나도 / 소계", "나도 / 동구")
    assert result.panel.units == ("톤/일",) * 5


def test_when_the_id_is_the_upper_level_then_its_own_totals_are_read(files):
    result = files.read(NESTED, id="지역(1)", target="배출량", known_ahead="인구")
    assert result.series == {"가도": [30, 33], "나도": [5, None]}
    assert result.covariates == {"인구 (B) (명)": [[300, 330], [50, None]]}
    assert result.panel.covariates[0].known_ahead


def test_when_years_are_merged_over_variables_then_each_covers_its_columns(files):
    text = "Region,2020,,2021,\n,Use,People,Use,People\nA,1,10,2,20\nB,3,30,4,40\n"
    assert files.read(text, target="Use").series == {"A": [1, 2], "B": [3, 4]}


def test_when_months_are_rows_and_years_columns_then_it_is_one_monthly_series(files):
    result = files.read(
        files.text("Month,2020,2021\nJan,1,13\nFeb,2,14\nDec,12,\nTotal,15,27\n", name="use.csv")
    )
    assert result.series == {"use": [1, 2, *[None] * 9, 12, 13, 14]}


def test_when_a_long_table_has_values_like_years_then_it_is_not_taken_for_a_wide_one(files):
    assert files.read("Year,Use\n2019,2020\n2020,2021\n2021,2022\n").values == [2020, 2021, 2022]
    assert files.read(",Year,Site,Use\n,1995,A,2057.10\n,1996,A,5\n,1997,A,6\n").values == [2057.1, 5, 6]


@pytest.mark.parametrize(
    ("top", "ids"),
    [("Time,A,,Time,B", ("A", "B")), ("A,,,B,\nTime,Value,,Time,Value", ("A / Value", "B / Value"))],
)
def test_when_each_tag_has_its_own_times_then_each_value_goes_with_its_own(files, top, ids):
    rows = "2024-01-01 01:00,1,,2024-01-01 02:00,20\n2024-01-01 02:00,2,,2024-01-01 04:00,40\n"
    rows += "2024-01-01 03:00,3,,,\n"
    assert files.read(f"{top}\n{rows}").series == dict(
        zip(ids, [[1, 2, 3, None], [None, 20, None, 40]], strict=True)
    )


def test_when_a_second_date_is_only_a_remark_then_it_times_nothing(files):
    text = "Date,A,Calibrated,B\n" + "".join(f"2024-01-0{i},{i},2023-05-05,{i}\n" for i in (1, 2, 3))
    assert files.read(text).series == {"A": [1, 2, 3], "B": [1, 2, 3]}


def test_when_a_preamble_states_units_and_a_sentinel_then_they_are_used(files):
    text = """-BEGIN HEADER-
The value for missing data: -99
T2M_MAX     Daily maximum (F)
T2M     Temperature at 2 Meters (C)
-END HEADER-
YEAR,DOY,T2M
2020,1,-5
2020,2,-99.0
2020,3,7
"""
    result = files.read(text)
    assert (result.series, result.panel.units) == ({"T2M": [-5, None, 7]}, ("C",))


def test_when_a_usgs_file_has_zone_codes_then_both_autumn_hours_are_kept(files):
    result = files.read(RDB.format(site="01234567", ts=11))
    assert result.series == {"11_00060": [10, None, 30]}
    assert result.times == [
        "2023-11-05T01:00:00-05:00",
        "2023-11-05T01:00:00-06:00",
        "2023-11-05T02:00:00-06:00",
    ]
    assert result.panel.units == ("cubic feet per second",)


def test_when_a_usgs_file_has_several_sites_then_each_is_a_series(files):
    result = files.read(RDB.format(site="01", ts=11) + RDB.format(site="02", ts=22))
    assert result.series == {"01 / 11_00060": [10, None, 30], "02 / 22_00060": [10, None, 30]}
    assert "rows 8, 17" in result.notes
