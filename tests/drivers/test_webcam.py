import cv2
import numpy as np
import pytest
from PIL import Image

from drivers.camera import backends, photos
from drivers.camera.recorded import Album, Video
from drivers.camera.webcam import Lock, Webcam
from drivers.errors import CameraLostError, UnreadableFileError
from drivers.simulators.lightbox import SimulatedLightbox


@pytest.fixture
def box():
    return SimulatedLightbox(np.random.default_rng(0))


def webcam(box, backend=backends.V4L2, size=(640, 360), **values):
    return Webcam("Cam", box.plug_in, backend, size, values)


class Recorder(SimulatedLightbox):
    def plug_in(self):
        self.sent = []
        return super().plug_in()

    def set(self, prop, value, /):
        self.sent.append((prop, value))
        super().set(prop, value)
        return True


@pytest.mark.parametrize(
    ("backend", "first", "manual", "white_balance"),
    [
        (backends.V4L2, cv2.CAP_PROP_FOURCC, 1, cv2.CAP_PROP_WB_TEMPERATURE),
        (backends.DIRECTSHOW, cv2.CAP_PROP_FRAME_WIDTH, 0, cv2.CAP_PROP_WHITE_BALANCE_BLUE_U),
    ],
)
def test_each_backend_gets_its_own_spelling(backend, first, manual, white_balance):
    device = Recorder(np.random.default_rng(0))
    webcam(device, backend, exposure=100, white_balance=4500, focus=20)
    assert device.sent[0][0] == first
    assert device.sent[3:] == [
        (cv2.CAP_PROP_AUTO_EXPOSURE, manual),
        (cv2.CAP_PROP_EXPOSURE, 100),
        (cv2.CAP_PROP_AUTO_WB, 0),
        (white_balance, 4500),
        (cv2.CAP_PROP_AUTOFOCUS, 0),
        (cv2.CAP_PROP_FOCUS, 20),
    ]


def test_what_the_camera_really_did_is_reported(box):
    settings = webcam(box, size=(1920, 1080), exposure=9000).settings()
    assert (settings["size"], settings["values"]["exposure"]) == ([1280, 720], 2047)
    assert settings["locks"] == {"exposure": Lock.REFUSED, "white_balance": Lock.LOCKED, "focus": Lock.LOCKED}
    on_macos = webcam(box, backends.AVFOUNDATION)
    assert set(on_macos.locks.values()) == {Lock.UNSUPPORTED} and not on_macos.is_locked


def test_a_capture_holds_no_stale_frame(box):
    camera = webcam(box)
    box.lamp = np.full(3, 0.5)
    assert camera.read().mean() > 180
    assert all(frame.mean() < 120 for frame in camera.take(5).frames)


@pytest.mark.parametrize("fault", ["unplugged", "frozen"])
def test_a_lost_camera_is_reported_and_comes_back_locked(box, fault):
    camera = webcam(box, exposure=80)
    setattr(box, fault, True)
    with pytest.raises(CameraLostError, match="'Cam' sends no pictures"):
        camera.take(5)
    setattr(box, fault, False)
    camera.read()
    assert camera.is_locked and box.get(cv2.CAP_PROP_EXPOSURE) == 80


def test_a_camera_is_found_by_name_wherever_its_index_went(monkeypatch):
    from cv2_enumerate_cameras import CameraInfo

    listed = [CameraInfo(index, name, path, 0, 0, 0) for index, name, path in ((4, "HD", "b"), (2, "HD", "a"))]
    monkeypatch.setattr("cv2_enumerate_cameras.enumerate_cameras", lambda _: listed)
    assert backends.cameras() == {"HD": 2, "HD (2)": 4}
    with pytest.raises(CameraLostError, match="Connected are: HD"):
        backends.connect("Other")


def test_a_video_gives_whole_shots_in_rgb(tmp_path):
    writer = cv2.VideoWriter(str(tmp_path / "v.avi"), cv2.VideoWriter.fourcc(*"MJPG"), 30, (64, 48))
    for index in range(12):
        writer.write(np.full((48, 64, 3), (0, 0, 20 * index), np.uint8))
    writer.release()
    video = Video(tmp_path / "v.avi")
    assert [frame[0, 0, 0] for frame in video.take(5).frames] == pytest.approx([0, 20, 40, 60, 80], abs=4)
    assert video.take(5).name == "v.avi, frame 6"
    assert video.take(5) is None
    (tmp_path / "x.avi").write_text("no video")
    with pytest.raises(UnreadableFileError, match=r"x\.avi"):
        Video(tmp_path / "x.avi")


def test_photographs_are_upright_eight_bit_and_whole(tmp_path):
    exif = Image.Exif()
    exif[0x0112] = 6
    exif.get_ifd(0x8769)[0x9003] = "2026:03:02 10:00:00"
    Image.fromarray(np.random.default_rng(0).integers(0, 255, (40, 60, 3), np.uint8)).save(
        tmp_path / "a.jpg", exif=exif
    )
    photo = photos.read(tmp_path / "a.jpg")
    assert (photo.rgb.shape, photo.taken_on) == ((60, 40, 3), "2026-03-02")
    cv2.imwrite(str(tmp_path / "b.png"), np.full((8, 8), 128 * 256, np.uint16))
    assert photos.read(tmp_path / "b.png").rgb.max() == 128
    (tmp_path / "c.jpg").write_bytes((tmp_path / "a.jpg").read_bytes()[:-600])
    album = Album("album", [tmp_path / "c.jpg", tmp_path / "a.jpg"])
    with pytest.raises(UnreadableFileError, match=r"c\.jpg is not a whole"):
        album.take(5)
    assert [album.take(5).name, album.take(5)] == ["a.jpg", None]
