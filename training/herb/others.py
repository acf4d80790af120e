"""Rebuilds the shipped features of other herbs: `python -m training.herb.others`.

It needs the public photos in HERBSCREEN_DATA/herbs/others, whose file names give the herb.
"""

import os
import re
from pathlib import Path

import numpy as np

from drivers.files.photos import find_photos, read_photo
from edge.assays.herb.others import BACKBONE, FILE, SIDE
from edge.assays.identity.cover import cover_axis
from edge.assays.identity.head import unit
from edge.inference.onnx_runtime import OnnxRunner
from edge.measure.views import decode_side, resize, whole_view
from edge.npz import to_npz
from edge.progress import progress_bar
from training.herb.fitting import photo_graph
from training.herb.networks.backbone import Backbone

# Collections spell one herb in different ways, and a herb must be left out of all of them at once.
SPELLINGS = """
baitouweng 白頭翁; bajitian 巴戟天; beishashen beishashenkuai beishashentiao; cebaiye 側柏葉;
chenpi 陳皮; chishao 赤芍; danshen 丹參 丹蔘; digupi 地骨皮; dilong 地龍; duzhong 杜仲; fuzi 附子;
ganjiang paojiang; gegen 葛根; heshouwu 何首烏; honghua 紅花 川紅花; houpu 厚朴; huangbai 黃柏;
huangqin 黃岑; huomaren 火麻仁; jianghuang 薑黃; jingjie 荊芥; kushen 苦參; lianqiao 連翹;
lulutong 路路通; maidong 麥門冬; mudanpi 牡丹皮; muxiang 木香; niuxi 牛膝 懷牛膝; peilan 佩蘭;
qianghuo 羌活; qinghao 青蒿; renshen renshenqiepian 人參; roucongrong roucongronggen 肉蓯蓉;
sanqi 三七; shanyao 山藥; shanzhuyu 山茱萸; sharen 砂仁; shegan 射干; shengma 升麻;
shichangpu 石菖蒲; shouwuteng shouwutengkuai shouwutengpian; suanzaoren 酸棗仁;
tianma tianmapian 天麻; tiannanxing 天南星; tubiechong 地鱉蟲; wumei 烏梅; xiakucao 夏枯草;
xiangfu 香附; xinyi 辛夷; xuduan 續斷; zelan 澤蘭; zhebeimu 貝母; zhimu 知母; zhishi 枳實;
ziyuan 紫菀; baiji 白及 白芨; dihuang 地黃 生地 鮮生地 熟地黃; dingxiang 丁香 公丁香;
huanglian 黃連 黃蓮; longdan 龍膽 龍膽草; nvzhenzi 女貞子 女真子; shanzha 山楂 山渣;
xuanshen 玄參 玄蔘
"""
SAME = {name: same.split()[0] for same in SPELLINGS.split(";") for name in same.split()}
ALSO_IN_UNKNOWN = ("yiyiren", "甘草", "大棗")  # coix, liquorice and red dates, in herbs/unknown


def herb_of(photo: Path) -> str:
    name = re.sub(r"-?\d+$", "", photo.stem)
    return SAME.get(name, name)


def close_up(rgb: np.ndarray) -> np.ndarray:
    """The middle of a photo, where goods fill the frame as they do on a tray."""
    span = min(rgb.shape[:2]) // 2
    top, left = ((length - span) // 2 for length in rgb.shape[:2])
    return resize(rgb[top : top + span, left : left + span], SIDE, SIDE)


def build(folder: Path, out: Path) -> None:
    runner, photos = OnnxRunner(photo_graph(Backbone(BACKBONE, SIDE), SIDE)), find_photos(folder)
    features = []
    with progress_bar("Running the backbone", len(photos)) as show:
        for done, photo in enumerate(photos):
            show(done)
            rgb = read_photo(photo, decode_side(SIDE))
            features.append(unit(runner.run(np.stack([whole_view(rgb, SIDE), close_up(rgb)]))))
    whole, close = np.swapaxes(features, 0, 1)
    collections = [photo.parent.name for photo in photos]
    arrays = {
        "features": np.concatenate([whole, close]).astype(np.float16),
        "herbs": np.array([herb_of(photo) for photo in photos] * 2),
        "collections": np.array(collections * 2),
        "cover_axis": cover_axis(whole, np.char.startswith(collections, "bagged")),
    }
    out.write_bytes(to_npz(arrays, compressed=True))


if __name__ == "__main__":
    build(Path(os.environ["HERBSCREEN_DATA"], "herbs", "others"), FILE)
