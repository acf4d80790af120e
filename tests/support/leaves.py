"""Drawn leaves on plain backgrounds, with their true masks."""

import cv2
import numpy as np

GREEN, PAPER = (55, 105, 35), (205, 200, 195)
SHAPE = (480, 640)


def leaf_mask(centre=(320, 240), length=300, width=130, angle=30, teeth=0, stalk=0):
    along = np.linspace(-0.5, 0.5, 200)
    half = width / 2 * np.cos(np.pi * along).clip(0) ** 0.7 * (1 - 0.3 * along)
    half *= 1 + 0.18 * ((teeth * along) % 1 - 0.5) * bool(teeth)
    outline = np.column_stack([np.r_[along, along[::-1]] * length, np.r_[half, -half[::-1]]])
    turn = cv2.getRotationMatrix2D((0, 0), angle, 1)[:, :2]
    mask = np.zeros(SHAPE, np.uint8)
    cv2.fillPoly(mask, [(outline @ turn.T + centre).astype(np.int32)], 1)
    if stalk:
        ends = np.array([[0, 0], [-length / 2 - stalk, 0]]) @ turn.T + centre
        cv2.line(mask, *map(tuple, ends.astype(int).tolist()), 1, 5)
    return mask


def compound_mask():
    mask = np.zeros(SHAPE, np.uint8)
    cv2.line(mask, (80, 240), (500, 240), 1, 2)
    for x in (180, 290, 400, 500):
        cv2.line(mask, (x, 200), (x, 280), 1, 2)
        for y in (160, 320):
            mask |= leaf_mask((x, y), 120, 55, 90)
    return mask


def photograph(mask, colour=GREEN, background=PAPER, shadow=0.0, grain=2.0, seed=0):
    random = np.random.default_rng(seed)
    shade = cv2.blur(np.roll(mask, (14, 18), (0, 1)).astype(np.float32), (15, 15))
    light = np.linspace(0.8, 1, SHAPE[1], dtype=np.float32)[None, :, None]
    ground = np.float32(background) * (1 - shadow * shade[..., None])
    mottle = cv2.resize(random.normal(1, 0.05, (60, 80)).astype(np.float32), SHAPE[::-1])
    scene = np.where(mask[..., None], np.float32(colour) * mottle[..., None], ground) * light
    noise = grain * random.standard_normal(scene.shape, np.float32)
    return (scene + noise).clip(0, 255).astype(np.uint8)
