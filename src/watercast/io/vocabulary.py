"""The words by which exports label things. Each pattern is searched for in folded text."""

import re

from watercast.io.names import folded


class Words:
    """A set of alternatives that match as whole words; an underscore separates words too."""

    def __init__(self, alternatives: str) -> None:
        self._pattern = re.compile(rf"(?<![^\W_])(?:{alternatives})(?![^\W\d_])")

    def within(self, text: str) -> bool:
        """Whether `text` contains one of the words."""
        return bool(self._pattern.search(folded(text)))

    def spell(self, text: str) -> bool:
        """Whether `text` is one of the words and nothing more."""
        return bool(self._pattern.fullmatch(folded(text)))


_PARTS = {
    "year": "year|yr|yyyy|jahr|anno|año|ano|année|annee|jaar|år|rok|년|연도|년도|年",
    "quarter": "quarter|qtr|quartal|trimestre|분기",
    "month": "month|mo|mon|mm|monat|mese|mes|mês|mois|maand|월|月",
    "week": "week|wk|iso.?week|kw|woche|settimana|semana|semaine",
    "day of year": "doy|yday|day.?of.?year|julian.?day|jday",
    "day": "day|dy|dd|tag|giorno|día|dia|jour|dag|일|日",
    "hour": "hour|hr|hh|he|hour.?(?:ending|beginning)|stunde|ora|hora|heure|uur|시|時",
    "minute": "minute|mi|mn|minuto|분|分",
}
DATE_PARTS = {part: Words(words) for part, words in _PARTS.items()}
_CLOCK = f"time|hhmm|uhrzeit|zeit|tijd|tid|시간|시각|時刻|{_PARTS['hour']}"
CLOCK = Words(_CLOCK)
TIME = Words(
    "ds|date|date.?time|time.?stamp|period|epoch|datum|zeitstempel|data|fecha|dato|일자|일시|날짜|시점|日付|日期|"
    f"year|month|week|day|{_PARTS['year']}|{_CLOCK}"
)
ZONE = Words("tz|tz_cd|time.?zone|utc.?offset")
TOTAL = Words(
    "(?:sub|grand )?totals?|sum|average|avg|mean|min(?:imum)?|max(?:imum)?|count|summe|gesamt|mittelwert|"
    "totale|totaal|somme|moyenne|media|promedio|합계|소계|총계|계|평균|合計|合计"
)
ID = Words(
    "(?:(?:site|station|meter|sensor|device|tag|series|gauge|zone|dma|district|region|area|plant|location|"
    "country|province|city|point|variable|parameter)[ _]?(?:id|no|number|name|code)?)|"
    "id|name|geo|serial.?number"
)
SERIAL = Words("(?:site|station|meter|device|logger|sensor|serial)?[ _]?(?:id|no|number|code)")
FLAG = Words(r"flags?|quality|qual|qc|status|qualifiers?|remarks?|comments?|notes?|.*_cd")
UNIT = Words("units?|uom|unit.?of.?measure|einheit|unità|unidad|unité|단위")
INDICATOR = Words("(?:indicator|series|variable|item)(?: name)?|항목")
RAIN = Words(r"rain\w*|prec\w*|prcp|regen\w*|niederschlag\w*|pioggia|lluvia|pluie|chuva|neerslag|강[수우]\w*")
