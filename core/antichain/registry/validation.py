"""Checks the types of a component's capabilities and options, once, when it is resolved."""

from attrs import frozen

from antichain import containment, modelling, options, protocols
from antichain.capabilities import validate_capabilities, validate_options


@frozen
class OptionalProtocols:
    """The optional parts of one kind of component.

    Attributes:
        capabilities: Protocols of methods, read with `has_capability`.
        options: Protocols of attributes with defaults, read with `get_options`.
    """

    capabilities: tuple[type, ...] = ()
    options: tuple[type, ...] = ()


# The protocols for files are in the higher layer `antichain.io`, which validates them itself.
PROTOCOLS_BY_KIND = {
    "domain": OptionalProtocols(
        capabilities=(
            protocols.Extending,
            protocols.NamedItemDomain,
            protocols.Perturbing,
            protocols.SupportsAdoption,
            protocols.SupportsAuxiliaryOrders,
            protocols.SupportsBatchKeys,
            protocols.SupportsBatchSizes,
            protocols.SupportsCanonicalForm,
            protocols.SupportsDescription,
            protocols.SupportsGrowth,
            protocols.SupportsNeighbourhoods,
            protocols.SupportsSymmetricSampling,
            protocols.SupportsLineFormat,
            protocols.SupportsPacking,
            protocols.SupportsRelabelling,
            protocols.SupportsUpwardMoves,
            protocols.SupportsView,
            protocols.SupportsWording,
            protocols.SupportsWeight,
            modelling.SupportsSearchSizes,
        )
    ),
    "order": OptionalProtocols(
        capabilities=(
            protocols.Ascending,
            protocols.Descending,
            protocols.Enumerating,
            protocols.Extending,
            protocols.Perturbing,
            protocols.SupportsBatchReductions,
            protocols.SupportsDownwardSteps,
            protocols.SupportsConclusion,
            protocols.SupportsEarlyStopDescent,
            protocols.SupportsEquivalents,
            protocols.SupportsInference,
            protocols.SupportsItemNames,
            protocols.SupportsRepresentatives,
            protocols.Surveying,
            containment.Certifying,
            containment.Containing,
            containment.Screening,
        ),
        options=(options.OrderOptions,),
    ),
    "class": OptionalProtocols(
        capabilities=(
            protocols.SupportsOrderCheck,
            protocols.SupportsSubprocesses,
            modelling.SupportsDefaultSize,
        ),
        options=(options.MembershipOptions,),
    ),
    "teacher": OptionalProtocols(),
    "kernel": OptionalProtocols(
        capabilities=(
            modelling.SupportsFeatures,
            modelling.SupportsMeasurements,
            modelling.SupportsReferenceComparison,
        ),
        options=(options.ComponentOptions,),
    ),
    "sampler": OptionalProtocols(
        capabilities=(protocols.Resumable, modelling.SupportsRestart),
        options=(options.ComponentOptions, modelling.SamplerOptions),
    ),
    "problem": OptionalProtocols(options=(options.ObjectiveOptions,)),
    "format": OptionalProtocols(),
}

# `keys` and `sizes` are common names for data. Data under them is ignored, and is no error.
_AMBIGUOUS_CAPABILITIES = (protocols.SupportsBatchKeys, protocols.SupportsBatchSizes)


def validate_component(kind: str, component: object) -> None:
    """Raise `InputError` if a capability or an option of `component` has the wrong type.

    Args:
        kind: A key of `PROTOCOLS_BY_KIND`, such as "order".
        component: The component. The domain of an order is validated too.
    """
    optional = PROTOCOLS_BY_KIND[kind]
    capabilities = (each for each in optional.capabilities if each not in _AMBIGUOUS_CAPABILITIES)
    validate_capabilities(component, *capabilities)
    validate_options(component, *optional.options)
    if kind == "order" and isinstance(component, protocols.Order):
        validate_component("domain", component.domain)
