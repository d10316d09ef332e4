"""Everything that learns."""

import torch
from torch import nn

from checkreader.app.grammars.field_kinds import COURTESY_AMOUNT, DIGITS, FiguresKind
from checkreader.app.reading.document_roles import DocumentRoles
from checkreader.app.reading.edges import EDGE_FEATURES
from checkreader.app.reading.pooling import Pooling
from checkreader.app.reading.roles import Roles
from checkreader.app.reading.slip_model import SlipModel
from checkreader.gtn import Graph
from checkreader.recognizer.grammar_weights import GrammarWeights
from checkreader.recognizer.lenet import LeNet5
from checkreader.recognizer.plugged import Plugged
from checkreader.recognizer.recurrent import Recurrent
from checkreader.recognizer.scorer import Scorer
from checkreader.recognizer.sweep import Sweep
from checkreader.segmentation.detector import Detector
from checkreader.segmentation.finder import Finder
from checkreader.segmentation.inspector import Inspector
from checkreader.segmentation.legibility import Legibility
from checkreader.segmentation.locator import Locator


class Networks(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.finder = Finder()
        self.locator = Locator()
        self.lenet = LeNet5()
        self.sweep = Sweep()
        self.text = Sweep()
        self.grammars = nn.ModuleDict({kind.name: GrammarWeights() for kind in (COURTESY_AMOUNT, DIGITS)})
        self.detector = Detector()
        self.roles = Roles()
        self.inspector = Inspector()
        self.recurrent = Recurrent()
        self.edges = Scorer(EDGE_FEATURES, 1)
        self.slips = SlipModel()
        self.documents = DocumentRoles()
        self.legibility = Legibility()
        self.field_legibility = Legibility()
        self.pooling = Pooling()
        self.plugged = Plugged()

    @property
    def device(self) -> torch.device:
        return self.finder.classes.weight.device

    def grammar(self, kind: FiguresKind) -> Graph:
        return self.grammars[kind.name](kind.grammar())
