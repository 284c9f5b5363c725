<?xml version="1.0" encoding="UTF-8"?>
<!-- A trait on trees sampled before: an empirical tree distribution, read from a file. -->
<!--
  Where was the ancestor, and how many moves are expected? The chain jumps among the trees in yellow-fever-
  sample.trees, which must be in the folder where it runs, and needs no sequences. The region North is Colombia,
  Panama and Venezuela.

  The trees are 40 draws from the posterior of the example yellow-fever. A real analysis would use a thousand or more.
  The taxa are 16 yellow fever viruses from the Americas. Each name starts with its GenBank accession. They come from
  BEAST's example alignment, which draws on Bryant, Holmes and Barrett (2007), Out of Africa: a molecular perspective
  on the introduction of yellow fever virus into the Americas, PLoS Pathogens 3:e75.
-->
<beast version="1.10.4">

  <taxa id="taxa">
    <taxon id="AY540489_Venezuela_1998">
      <date value="1998" direction="forwards" units="years"/><attr name="region">North</attr>
    </taxon>
    <taxon id="AY540488_Venezuela_1961">
      <date value="1961" direction="forwards" units="years"/><attr name="region">North</attr>
    </taxon>
    <taxon id="AY540486_Trinidad_1995">
      <date value="1995" direction="forwards" units="years"/><attr name="region">Trinidad</attr>
    </taxon>
    <taxon id="AY540481_Trinidad_1979">
      <date value="1979" direction="forwards" units="years"/><attr name="region">Trinidad</attr>
    </taxon>
    <taxon id="AY540479_Panama_1974">
      <date value="1974" direction="forwards" units="years"/><attr name="region">North</attr>
    </taxon>
    <taxon id="AY540478_Ecuador_1997">
      <date value="1997" direction="forwards" units="years"/><attr name="region">Andes</attr>
    </taxon>
    <taxon id="AY540474_Colombia_2000">
      <date value="2000" direction="forwards" units="years"/><attr name="region">North</attr>
    </taxon>
    <taxon id="AY540472_Brazil_1996">
      <date value="1996" direction="forwards" units="years"/><attr name="region">Brazil</attr>
    </taxon>
    <taxon id="AY540459_Brazil_1984">
      <date value="1984" direction="forwards" units="years"/><attr name="region">Brazil</attr>
    </taxon>
    <taxon id="AY540452_Brazil_1973">
      <date value="1973" direction="forwards" units="years"/><attr name="region">Brazil</attr>
    </taxon>
    <taxon id="AY540443_Brazil_1962">
      <date value="1962" direction="forwards" units="years"/><attr name="region">Brazil</attr>
    </taxon>
    <taxon id="AY540437_Brazil_1954">
      <date value="1954" direction="forwards" units="years"/><attr name="region">Brazil</attr>
    </taxon>
    <taxon id="AY540434_Bolivia_1999">
      <date value="1999" direction="forwards" units="years"/><attr name="region">Andes</attr>
    </taxon>
    <taxon id="AY161951_Peru_1999">
      <date value="1999" direction="forwards" units="years"/><attr name="region">Andes</attr>
    </taxon>
    <taxon id="AY161933_Peru_1981">
      <date value="1981" direction="forwards" units="years"/><attr name="region">Andes</attr>
    </taxon>
    <taxon id="AY161928_Peru_1977">
      <date value="1977" direction="forwards" units="years"/><attr name="region">Andes</attr>
    </taxon>
  </taxa>

  <generalDataType id="regions">
    <state code="Andes"/>
    <state code="Brazil"/>
    <state code="North"/>
    <state code="Trinidad"/>
  </generalDataType>
  <attributePatterns id="region.pattern" attribute="region">
    <taxa idref="taxa"/>
    <generalDataType idref="regions"/>
  </attributePatterns>

  <empiricalTreeDistributionModel id="tree" fileName="yellow-fever-sample.trees">
    <taxa idref="taxa"/>
  </empiricalTreeDistributionModel>
  <treeLengthStatistic id="treeLength"><treeModel idref="tree"/></treeLengthStatistic>

  <generalSubstitutionModel id="region.model">
    <generalDataType idref="regions"/>
    <frequencies>
      <frequencyModel id="region.frequencies.model" normalize="true">
        <generalDataType idref="regions"/>
        <frequencies><parameter id="region.frequencies" dimension="4"/></frequencies>
      </frequencyModel>
    </frequencies>
    <rates><parameter id="region.rates" dimension="6" value="1.0" lower="0.0"/></rates>
  </generalSubstitutionModel>
  <siteModel id="region.sites">
    <substitutionModel><generalSubstitutionModel idref="region.model"/></substitutionModel>
  </siteModel>
  <strictClockBranchRates id="region.clock">
    <rate><parameter id="region.clock.rate" value="0.01" lower="0.0"/></rate>
  </strictClockBranchRates>
  <markovJumpsTreeLikelihood id="region.likelihood" stateTagName="region.states" useUniformization="true">
    <attributePatterns idref="region.pattern"/>
    <treeModel idref="tree"/>
    <siteModel idref="region.sites"/>
    <generalSubstitutionModel idref="region.model"/>
    <strictClockBranchRates idref="region.clock"/>
    <parameter id="moves" value="0 1 1 1  1 0 1 1  1 1 0 1  1 1 1 0"/>
  </markovJumpsTreeLikelihood>

  <operators id="operators">
    <scaleOperator scaleFactor="0.75" weight="12"><parameter idref="region.rates"/></scaleOperator>
    <scaleOperator scaleFactor="0.75" weight="3"><parameter idref="region.clock.rate"/></scaleOperator>
    <empiricalTreeDistributionOperator metropolisHastings="true" weight="4">
      <empiricalTreeDistributionModel idref="tree"/>
    </empiricalTreeDistributionOperator>
  </operators>

  <mcmc id="mcmc" chainLength="50000" autoOptimize="true" operatorAnalysis="yellow-fever-trees.ops">
    <joint id="joint">
      <prior id="prior">
        <gammaPrior shape="2.0" scale="0.5" offset="0.0"><parameter idref="region.rates"/></gammaPrior>
        <logNormalPrior mu="-4.5" sigma="0.6" offset="0.0"><parameter idref="region.clock.rate"/></logNormalPrior>
      </prior>
      <likelihood id="likelihood"><markovJumpsTreeLikelihood idref="region.likelihood"/></likelihood>
    </joint>
    <operators idref="operators"/>

    <log id="screenLog" logEvery="5000">
      <column label="Joint" dp="4" width="12"><joint idref="joint"/></column>
      <column label="region.clock.rate" sf="6" width="12"><parameter idref="region.clock.rate"/></column>
    </log>

    <log id="fileLog" logEvery="50" fileName="yellow-fever-trees.log">
      <joint idref="joint"/>
      <prior idref="prior"/>
      <likelihood idref="likelihood"/>
      <treeLengthStatistic idref="treeLength"/>
      <parameter idref="region.clock.rate"/>
      <parameter idref="region.rates"/>
      <ancestralTrait name="rootRegion" traitName="region.states">
        <treeModel idref="tree"/>
        <markovJumpsTreeLikelihood idref="region.likelihood"/>
      </ancestralTrait>
      <markovJumpsTreeLikelihood idref="region.likelihood"/>
    </log>

    <logTree id="treeLog" logEvery="50" nexusFormat="true" fileName="yellow-fever-trees.trees" sortTranslationTable="true">
      <treeModel idref="tree"/>
      <trait name="region.states" tag="region"><markovJumpsTreeLikelihood idref="region.likelihood"/></trait>
      <joint idref="joint"/>
    </logTree>
  </mcmc>
</beast>
